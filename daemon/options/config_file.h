#pragma once

#include "options/keys.h"

namespace slurmlens {

// Reads a TOML file of Keys, whose names may have "_" for "-". Fails on any other key.
absl::StatusOr<WrittenKeys> ReadConfigFile(const std::string& path);

}  // namespace slurmlens
