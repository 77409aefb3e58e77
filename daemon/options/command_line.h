#pragma once

#include "options/keys.h"

namespace slurmlens {

// What --doctor and --capture read when they are given no setting.
inline constexpr const char* kServiceConfig = "/etc/slurmlens/slurmlensd.toml";

struct CommandLine {
  std::string text_to_print;  // For --help and --version, which ask for nothing else.
  bool check_only = false;
  bool doctor = false;
  std::string capture_folder;
  bool keep_names = false;
  std::string config_path;
  WrittenKeys flags;

  // Reads the configuration file anew. Flags override it.
  absl::StatusOr<Options> Load() const;
};

absl::StatusOr<CommandLine> ParseCommandLine(int argc, const char* const* argv);

}  // namespace slurmlens
