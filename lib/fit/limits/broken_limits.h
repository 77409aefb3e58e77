#pragma once

#include <span>
#include <vector>

#include "fit/limits/limit_use.h"

namespace slurmlens::fit {

// A job as Slurm's limits see it.
struct Demand {
  Tres given;  // On its nodes: in whole cores, and all of a node for an exclusive job.
  Tres asked;  // At submission.
  NodeResources largest_allocation;
  std::span<const NodeId> nodes;
  int64_t seconds = 0;  // The least with which Slurm would start it.
  int64_t asked_seconds = 0;
  uint32_t tasks = 1;  // Of its array.
  bool is_submitted = false;
  std::span<const AppliedLimit> counted_in;  // Those that count it as submitted already.
};

// Amounts are in the limit's unit.
struct BrokenLimit {
  AppliedLimit limit;
  bool permanent = false;   // The job breaks it by itself.
  bool is_private = false;  // Only the limit's rule may be told.
  uint64_t needed = 0;
  std::optional<uint64_t> used;
  uint64_t available = 0;
  const Job* freeing_job = nullptr;        // With its end, enough of the limit is free.
  std::optional<int64_t> longest_seconds;  // The longest time limit that would not break it.
};

// Each limit that the job would break, in Slurm's order. Without `use`, only those that it breaks
// by itself.
std::vector<BrokenLimit> BrokenLimits(const Policy& policy, const LimitUse* use,
                                      const Charge& charge, std::span<const AppliedLimit> limits,
                                      const Demand& demand);

}  // namespace slurmlens::fit
