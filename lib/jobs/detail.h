#pragma once

#include "jobs/lookup_requests.h"
#include "jobs/resolved.h"

namespace slurmlens::jobs {

// Adds the steps of `resolved`, and what it holds on each node. Returns NotYet after asking for
// lookups; one that fails becomes a warning.
Outcome<> AddDetail(const Context& context, const JobId& id, const JobQuery& query,
                    Resolved& resolved);

}  // namespace slurmlens::jobs
