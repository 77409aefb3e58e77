#pragma once

// The three steps by which Resolve gathers what is known of a job.

#include "jobs/job_sources.h"
#include "jobs/remembered_job.h"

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

enum class Tasks : uint8_t { kAll, kSomeUnknown };

// The controller forgets an array's tasks one by one, and one of those may have failed. This adds
// them to the controller's records in `resolved`, from the history or from accounting.
Outcome<Tasks> AddDepartedTasks(JobSources& sources, const RememberedJob& remembered,
                                Resolved& resolved);

// Adds the steps of `resolved`, what it holds on each node, and the priorities if it waits. Returns
// NotYet after asking for lookups; one that fails becomes a warning.
Outcome<> AddDetail(const Context& context, const JobId& id, const JobQuery& query,
                    Resolved& resolved);

// The controller does not say who cancelled a job. `known` has records of the history or
// accounting.
bool LacksWhoCancelled(const Resolved& resolved);
void CopyWhoCancelled(std::span<const Job> known, Resolved& resolved);

}  // namespace slurmlens::jobs
