#pragma once

#include "collect/history/ended_jobs.h"
#include "collect/history/recorder.h"

namespace slurmlens::collect {

// Asks accounting about the runs that lack a cause, with at most two commands, and records what it
// says. With `only_if_awaited`, it does so only if an event waits for one. Blocks.
absl::Status LookUpCauses(Recorder& recorder, const EndedJobs& accounting, bool only_if_awaited);

}  // namespace slurmlens::collect
