#pragma once

#include <string>

namespace slurmlens {

// How a release fills in the patterns of --output and --error, where releases differ.
struct FileNameRules {
  bool has_last_digit = false;       // %b
  bool has_run_patterns = false;     // %r and %S
  bool names_node = false;           // %N is the node's name, and not its short host name.
  bool keeps_unknown_width = false;  // "%12z" stays whole, and does not become "2z".
  bool keeps_backslash = true;       // Two backslashes give one, and not none.
};

struct SlurmVersion {
  std::string text;  // "22.05.8"
  int release = 0;   // 2205
  FileNameRules file_names;
};

}  // namespace slurmlens
