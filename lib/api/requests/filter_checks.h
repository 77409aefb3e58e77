#pragma once

#include "api/requests/job_filter.h"
#include "call/context.h"

namespace slurmlens::api {

// Keeps a misspelt filter from passing for an empty list. An unknown state or partition is an
// error. An unknown user, account, QOS or node is a warning, as far as the caller may know it.
// Returns NotYet for a short while if the system is being asked about a user.
Outcome<> CheckFilter(const Context& context, const usage::Queue& queue, const JobFilter& filter,
                      v1::Snapshot& out);

}  // namespace slurmlens::api
