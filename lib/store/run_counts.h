#pragma once

// How many runs ended in each hour, so that a list is counted without reading it.

#include <string_view>

#include "model/jobs/job_run.h"

namespace slurmlens::store {

class Connection;

inline int64_t StartOfHour(int64_t time) { return time / 3600 * 3600; }

// `stored` is how the database had a run, and `saved` how it has it now. Either may be null.
void UpdateCounts(Connection& connection, const JobRun* stored, const JobRun* saved);

struct CountedHours {
  int64_t from = 0;
  size_t runs = 0;
};

// Counts whole hours back from `end`, which is the start of one. It stops before `first`, and
// before the hour with which there would be over `most` runs. `conditions` each begin with AND, and
// are on `stage`, `phase`, or whether `start` is 0.
CountedHours CountHours(Connection& connection, std::string_view conditions, int64_t first,
                        int64_t end, size_t most);

}  // namespace slurmlens::store
