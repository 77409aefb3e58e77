#pragma once

// A trace does not say which nodes a job had. So its plan counts nodes, where the daemon's names
// them.

#include <span>

#include "trace.h"

namespace slurmlens::backtest {

// When `job` would start on a cluster of `nodes` nodes, by backfill in the order of submission, if
// every job ran to its time limit. `others` are the jobs that run or wait at its submission, in
// that order. Of those it reads only what was known then.
int64_t PlannedStart(const TracedJob& job, std::span<const TracedJob* const> others, int64_t nodes);

}  // namespace slurmlens::backtest
