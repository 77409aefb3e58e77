#pragma once

// Slurm reuses ids when they wrap, or when the controller's state is reset, and accounting keeps
// every job that had one. An id means the latest of them.

#include <span>
#include <vector>

#include "usage/counting/job_index.h"

namespace slurmlens::usage {

// The records of `accounting` that `id` names, in its order, without those of older jobs. `known`
// has records that are of the latest job with that number, such as the controller's. It may be
// empty.
std::vector<Job> FindLatest(const JobIndex& accounting, const JobId& id,
                            std::span<const Job> known);

}  // namespace slurmlens::usage
