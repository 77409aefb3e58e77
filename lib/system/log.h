#pragma once

#include <cstdint>
#include <string_view>

#include "base/units.h"

namespace slurmlens {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// Lines below this level are left out. It begins as kInfo.
void SetLogLevel(LogLevel level);
bool IsLogged(LogLevel level);

// Each queues one line for standard error, whatever bytes `message` holds. Thread-safe, and never
// blocks: while nobody reads the log, the oldest lines in the queue are dropped.
void LogDebug(std::string_view message);
void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

// How many lines were dropped, or could not be written.
uint64_t DroppedLogLines();

// Waits until the queued lines are written, for `timeout` at most. Call it before exiting.
void FlushLog(Duration timeout);

}  // namespace slurmlens
