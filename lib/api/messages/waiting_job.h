#pragma once

// What is said of a pending job: its turn, what holds it back, and what would start it.

#include "jobs/resolve.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Sets its explanation, the jobs ahead, a limit that blocks it, and its start if the plan has that.
// The first call on a snapshot takes as long as a fit, and later ones microseconds.
void ExplainWaiting(const Context& context, const Job& job, v1::Job& out);

// The same with advice, any kind of blocker and any start. It costs a fit for each job and
// observation.
// `job` is `resolved` or one of its members.
void AdviseWaiting(const Context& context, const jobs::Resolved& resolved, const Job& job,
                   v1::Job& out);

}  // namespace slurmlens::api
