#pragma once

// What is said of a pending job: its turn, what holds it back, and what would start it.

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Sets its explanation, the jobs ahead and a limit that blocks it. The first call on a snapshot
// takes as long as a fit, and later ones microseconds.
void ExplainWaiting(const Context& context, const Job& job, v1::Job& out);

// The same with advice and any kind of blocker. It costs a fit for each job and observation.
void AdviseWaiting(const Context& context, const Job& job, Tick observed, v1::Job& out);

}  // namespace slurmlens::api
