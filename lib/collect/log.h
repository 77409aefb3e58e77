#pragma once

#include <string_view>

namespace slurmlens {

// Each writes one line to standard error, whatever bytes `message` holds. Thread-safe.
void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

}  // namespace slurmlens
