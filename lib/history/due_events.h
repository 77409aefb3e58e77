#pragma once

#include <vector>

#include "history/job_runs.h"
#include "model/event.h"

namespace slurmlens::history {

struct DueEvent {
  size_t run;  // Its position among the runs.
  EventKind kind;
  UnixTime time;
};

// The events that linked runs call for and have not had, in each job's order, and marks them as
// announced. It leaves out what happened before `since`, what a later event has overtaken, and all
// of a job from a run that holds its events.
std::vector<DueEvent> TakeDueEvents(Runs& runs, UnixTime since);

}  // namespace slurmlens::history
