#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "model/jobs/job.h"

namespace slurmlens::usage {

// The answer to one job id. It points into the tables of its records.
struct Description {
  Description() = default;
  Description(Description&&) = default;  // A copy's `job` would point into the original.
  Description& operator=(Description&&) = default;

  // The record asked for, or a summary of `members`.
  Job job;
  bool is_array = false;
  // Only of an array or heterogeneous job as a whole.
  std::vector<const Job*> members;
  std::array<uint32_t, kPhaseNames.size()> member_counts{};  // Tasks or components, by Phase.
  std::string failed_tasks;  // Those that failed or were cancelled, as FormatTasks gives them.
  std::optional<UnixTime> expected_end_time;  // Of an array, with its waiting tasks.

  CompactArena arena;  // Storage for the summary's lists and shared parts.
};

// Describes `id` from the records that JobIndex::Find gave for it, which must not be empty.
Description Describe(const JobId& id, std::span<const Job> records);

}  // namespace slurmlens::usage
