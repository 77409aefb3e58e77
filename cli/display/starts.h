#pragma once

#include "slurmlens/v1/slurmlens.pb.h"
#include "terminal/styled_text.h"

namespace slurmlens::cli {

// "about 14:05, and nine in ten by 15:30", or "by 16:00, from time limits alone".
std::string DescribeStart(const v1::StartEstimate& estimate);

// "1011: fair share 1000, age 11". Factors without points are left out.
std::string DescribePriority(const v1::PriorityFactors& factors);

// How the estimates and the fit have fared.
void AppendScores(const v1::GetStatusResponse& status, const Style& style, Lines& lines);

}  // namespace slurmlens::cli
