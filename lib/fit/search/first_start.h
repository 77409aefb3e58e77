#pragma once

#include "fit/rules/rule.h"

namespace slurmlens::fit {

// When the job has its nodes, if every job runs to its time limit and none arrives that comes
// first. Nothing unless that is from `from` and before `before`. The waiting jobs must be known.
std::optional<Start> EstimateStart(NodeCache& cache, const Facts& facts, const StartFinder& finder,
                                   int64_t from, int64_t before);

}  // namespace slurmlens::fit
