#pragma once

#include "api/resolve.h"

namespace slurmlens::api {

// Adds the steps of `resolved`, and what it holds on each node. Returns NotYet after asking for
// lookups; one that fails becomes a warning.
Outcome<> AddDetail(const Context& context, const JobId& id, const JobQuery& query,
                    Resolved& resolved);

}  // namespace slurmlens::api
