#pragma once

// A trace is a CSV file with the columns submit, wait, run, limit and nodes, among any others.

#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::backtest {

// Times are in seconds.
struct TracedJob {
  int64_t start() const { return submit + wait; }
  int64_t end() const { return start() + run; }

  int64_t submit = 0;
  int64_t wait = 0;
  int64_t run = 0;
  int64_t limit = 0;
  int64_t nodes = 0;
};

// In the order of the file. An error names its line.
absl::StatusOr<std::vector<TracedJob>> ParseTrace(std::string_view text);

}  // namespace slurmlens::backtest
