#pragma once

// What a job used, and its findings, as far as the caller may see them.

#include "jobs/resolve.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

void AddUsage(const Context& context, const JobRun& run, v1::Job& out);

// To `out` as Fill has left it, and to its members.
void AddUsage(const Context& context, const jobs::Resolved& resolved, v1::Job& out);

}  // namespace slurmlens::api
