#pragma once

#include "jobs/job_sources.h"

namespace slurmlens::jobs {

enum class Tasks : uint8_t { kAll, kSomeUnknown };

// The controller forgets an array's tasks one by one, and one of those may have failed. This adds
// them to the controller's records in `resolved`, from the history or from accounting.
Outcome<Tasks> AddDepartedTasks(JobSources& sources, Resolved& resolved);

}  // namespace slurmlens::jobs
