#pragma once

// The runs that have one raw id. Slurm gives each run a submit time of its own, by which a record
// of the queue and a row of accounting are matched. It also reuses ids, so the runs can be of
// several jobs. Records may come late and in any order: none moves a run back to an earlier stage.

#include "store/runs.h"

namespace slurmlens::history {

using store::Runs;

// When and where a record was read.
struct Observation {
  UnixTime time = 0;
  bool is_public = false;
  bool has_accounting = false;  // It can be asked for what the record does not tell.
  bool is_news = true;          // If not, an end that it shows may have been counted already.
  UnixTime last_reading = 0;    // Of the queue, before this one.
};

// Each of these four may leave the runs out of order, and to be linked.

// Takes a record of the controller. Returns its run, or null if the record says nothing.
JobRun* MergeQueued(Runs& runs, const Job& job, const Observation& observation,
                    CompactArena& arena);

// Takes a row of accounting that has ended. Returns its run if that has changed.
JobRun* MergeAccounted(Runs& runs, const Job& row, const JobTable& queue,
                       const Observation& observation, UnixTime counted_since, CompactArena& arena);

// For a run whose job is known to have gone on by `time`.
void MarkRequeued(JobRun& run, UnixTime time, const Observation& observation, CompactArena& arena);
// For an open run whose job has left the queue.
void MarkLost(JobRun& run, const Observation& observation, CompactArena& arena);

// Sorts the runs, with any arrays first, and makes those of each job agree: their numbers, their
// first submit time, and that only the last is open or the job's end.
void Link(Runs& runs, const Observation& observation, CompactArena& arena);

// Of linked runs. Whether the one at `i` follows the one before it in one job.
bool FollowsInJob(const Runs& runs, size_t i);
// Whether its job is known to have had a run just before it, which is not among them.
bool LacksEarlierRun(const Runs& runs, size_t i);
// Whether accounting has yet to tell why it, or the run before it, was requeued.
bool LacksRequeueCause(const Runs& runs, size_t i);
// Whether only a lookup would tell who cancelled it, or by which signal it failed.
bool LacksEndCause(const JobRun& run);

// Whether a task is of the array that `remainder` is of, and not of an older one with its id.
bool IsOfArray(const Job& task, const Job& remainder);

// The job's record in `queue`, or a pending remainder with this task, or null. `squeue` folds a
// requeued task back into one.
const Job* FindListed(const JobTable& queue, const Job& job);

}  // namespace slurmlens::history
