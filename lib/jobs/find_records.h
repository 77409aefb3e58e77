#pragma once

#include "jobs/job_sources.h"

namespace slurmlens::jobs {

// Sets the records of `resolved`, and when they were observed. It tries these in order:
//
// 1. The snapshot, or a later lookup.
// 2. For a job that is known to have left the queue: the history, then an earlier lookup in
//    accounting.
// 3. A new lookup in the controller. Its record is the better one: up to 25.05, `sacct` prints exit
//    code 137 as 9.
// 4. For a job that the controller lacks: the history, then a new lookup in accounting.
Outcome<> FindRecords(JobSources& sources, Resolved& resolved);

// The error for a job that does not exist, or that the caller may not see.
absl::Status NoSuchJob(const Context& context, const JobId& id, bool asked_accounting = true);

}  // namespace slurmlens::jobs
