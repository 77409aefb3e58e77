#pragma once

#include "jobs/resolve.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Sets `priority_factors`, if they were looked up for `resolved`.
void AddPriorityFactors(const Context& context, const jobs::Resolved& resolved, v1::Job& out);

}  // namespace slurmlens::api
