#pragma once

// Prometheus answers for one window, so a run's use as a whole is summed here, one answer at a
// time. The sums are in the History, and are saved with their runs now and then and at the end.

#include "history/change.h"
#include "usage/analysis/analysis.h"

namespace slurmlens::history {

// Adds the measurements of `data`, which must have the history's queue, unless they are known.
void AddGpuSamples(const usage::Analysis& data, Change& change);

}  // namespace slurmlens::history
