#pragma once

#include "call/context.h"
#include "model/starts/forecast.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// For a job that the plan has start `plan.seconds` after `now`.
void FillStartEstimate(const Context& context, std::string_view partition, int64_t now,
                       const PlannedWait& plan, v1::StartEstimate& out);

// How the estimates and the fit have fared, as far as the caller may know.
void AddScores(const Context& context, v1::GetStatusResponse& out);

}  // namespace slurmlens::api
