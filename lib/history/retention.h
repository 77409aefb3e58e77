#pragma once

#include "store/runs.h"

namespace slurmlens::history {

// From the history's time and limits.
void UpdateKeptSince(History& history);

// Drops the runs and events that are too old or too many. A large excess goes over several changes,
// each of which drops more than it has `added`.
void ApplyRetention(store::Connection& connection, History& history, UnixTime kept_since_before,
                    size_t added);

// The detail of a gap: `what`, and "between … and ….".
std::string DescribeGap(std::string_view what, TimeRange range);

}  // namespace slurmlens::history
