#pragma once

// From a job's id to what is known of it: the snapshot and its history first, then the controller,
// then accounting.

#include "jobs/lookup_requests.h"
#include "jobs/resolved.h"

namespace slurmlens::jobs {

// Returns NotYet after asking for a lookup. NOT_FOUND means that Slurm said so, or that the job is
// not the caller's to see. A large job is worked out once for all who ask about the same records.
Outcome<ResolvedPtr> Resolve(const Context& context, const JobId& id, const JobQuery& query);

// Of what counts as a change. Priorities and estimates move all the time, and do not.
size_t SignatureOf(const usage::Description& description);

// What the poller needs to know of a job that has these records.
collect::JobSummary Summarize(const usage::Queue& queue, const JobId& id,
                              std::span<const Job> records, Moment observed);

}  // namespace slurmlens::jobs
