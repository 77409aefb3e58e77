#pragma once

// When an array's last task ends, if each waiting task takes the place of one that has ended. There
// is no such time if a task has no time limit, or waits for more than its turn.

#include <span>

#include "model/jobs/job.h"

namespace slurmlens::usage {

using Members = std::span<const Job* const>;

// How an array begins, of which no task runs yet.
struct ArrayStart {
  int64_t time = 0;
  uint64_t tasks_at_once = 0;
};

// If every task runs to its time limit. Nothing while none runs.
std::optional<UnixTime> EndAtTimeLimits(Members members);

// If each takes as long as nine in ten of those that have succeeded did. Until three have, that is
// its time limit.
std::optional<UnixTime> LikelyEndOfTasks(Members members, UnixTime now,
                                         std::optional<ArrayStart> start);

// For an array that is yet to be submitted, whose tasks take `seconds` each.
std::optional<UnixTime> EndOfNewArray(const ArrayStart& start, uint64_t tasks, uint64_t seconds);

}  // namespace slurmlens::usage
