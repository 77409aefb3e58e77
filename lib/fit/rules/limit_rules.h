#pragma once

#include <span>
#include <vector>

#include "fit/rules/rejection.h"
#include "fit/state/limit_use.h"

namespace slurmlens::fit {

// A job as Slurm's limits see it.
struct Demand {
  Tres given;  // On its nodes: in whole cores, and all of a node for an exclusive job.
  Tres asked;  // At submission.
  Room largest_share;
  std::span<const NodeId> nodes;
  int64_t seconds = 0;
  bool is_submitted = false;
};

// Each limit that the job would break, in Slurm's order. Without `use`, only those that it breaks
// by itself.
std::vector<Rejection> RejectByLimits(const Policy& policy, const LimitUse* use,
                                      const Charge& charge, std::span<const AppliedLimit> limits,
                                      const Demand& demand);

}  // namespace slurmlens::fit
