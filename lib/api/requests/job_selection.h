#pragma once

#include "api/requests/job_filter.h"
#include "call/context.h"

namespace slurmlens::api {

// The queue's records that pass the filter and that the caller may see. Without ids in the filter,
// they are in the queue's order.
std::vector<const Job*> SelectJobs(const Context& context, const usage::Queue& queue,
                                   const JobFilter& filter);

}  // namespace slurmlens::api
