#pragma once

// Runs as messages.

#include "jobs/resolve.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

void Fill(const Context& context, const JobRun& run, v1::Run& out);

// Adds to the description of one job, task or component its runs, its first submit time and why it
// was requeued.
void AddRuns(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
             v1::Job& out);

}  // namespace slurmlens::api
