#pragma once

#include <cstdint>
#include <string_view>

#include "base/units.h"

namespace slurmlens {

// Each queues one line for standard error, whatever bytes `message` holds. Thread-safe, and never
// blocks: while nobody reads the log, the oldest lines in the queue are dropped.
void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

// How many lines were dropped, or could not be written.
uint64_t DroppedLogLines();

// Waits until the queued lines are written, for `timeout` at most. Call it before exiting.
void FlushLog(Duration timeout);

}  // namespace slurmlens
