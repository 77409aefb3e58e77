#pragma once

// Why the jobs ahead of a waiting job come before it.

#include "fit/state/waiting.h"
#include "model/jobs/priority.h"

namespace slurmlens::fit {

// What can put one job before another.
struct Lead {
  std::string_view name;                 // For programs.
  std::optional<PriorityFactor> factor;  // If it is one.
  std::string_view words;  // The factor's name, or else a clause about the jobs ahead.
};

struct JobsAhead {
  uint64_t jobs = 0;           // Each task of an array is one.
  const Lead* lead = nullptr;  // The one that most of them have. Null if none is known.
  uint64_t jobs_with_lead = 0;
  int64_t their_points = 0;  // Those jobs' median, if it is a factor.
};

// The job's row for the partition in which it stands best. Null if it has none.
const JobPriority* BestPriorityOf(const Policy& policy, const PriorityTable& table, const Job& job);

// `own` is that row. A job's lead is the factor in which it is furthest ahead.
JobsAhead CompareWithJobsAhead(usage::DataView data, const PriorityTable& table, const Job& job,
                               const JobPriority& own);

// One sentence.
std::string DescribeJobsAhead(const JobsAhead& ahead, const JobPriority& own);

}  // namespace slurmlens::fit
