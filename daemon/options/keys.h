#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "options/options.h"

namespace slurmlens {

// A setting: both a flag and a key of the configuration file. After a change, run `./dev docs`.
struct Key {
  enum class Kind : uint8_t { kSwitch, kValue, kList };

  std::string_view name;
  Kind kind;
  std::string_view value_name;
  std::string_view fallback;  // The value where none is given, if there is one.
  std::string_view help;
  absl::Status (*set)(const std::string& value,
                      Options& options);  // Called for each item of a list.
};

std::span<const Key> Keys();

// Settings as they were written.
struct Written {
  std::string where;  // For errors: "--interval" or "FILE line 3: interval".
  std::vector<std::string> values;
};
using WrittenKeys = std::map<std::string, Written, std::less<>>;

// Fails with a message that names the setting at fault.
absl::StatusOr<Options> BuildOptions(const WrittenKeys& written);

// Reads a TOML file of Keys, whose names may have "_" for "-". Fails on any other key.
absl::StatusOr<WrittenKeys> ReadConfigFile(const std::string& path);

}  // namespace slurmlens
