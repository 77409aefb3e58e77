#pragma once

// What the history has of one id, as far as the caller may see it. What is read belongs to `arena`.
// A database that cannot be read counts as one that lacks the job.

#include <vector>

#include "call/context.h"

namespace slurmlens::jobs {

struct RememberedJob {
  // `queued` has the controller's records with the id's number, which tell its job from older ones.
  RememberedJob(const Context& context, const JobId& id, std::span<const Job> queued,
                CompactArena& arena);

  std::vector<Job> records;  // Finished, and ascending by KeyOf.
  // No member and no later run had ended unseen when the snapshot was taken.
  bool is_whole = false;
  bool lacks_signal = false;  // Of some record. A lookup in accounting has it.
};

// How many runs the members of an array or heterogeneous job have, up to `most`.
size_t CountRememberedMembers(const Context& context, uint32_t number, size_t most);

// Whether the last job with this raw id has left the queue, and no new one can have the id yet.
bool IsRememberedAsGone(const Context& context, uint32_t raw_id);

// Whether Slurm may have given the id of a job that ended then to another since the snapshot.
bool MayJustBeReused(const Context& context, uint32_t number, UnixTime ended);

// Gives a record of accounting what the controller said of the same run: its true exit code and its
// log files.
void ImproveFromHistory(const Context& context, Job& accounted, CompactArena& arena);

// The finished records of the job that had the id at `time`. Empty unless a later job has its
// number.
std::vector<Job> FindOlderJob(const Context& context, const JobId& id, UnixTime time,
                              CompactArena& arena);

struct RunsOfJob {
  std::vector<JobRun> runs;  // Those that started, the first first.
  std::optional<UnixTime> first_submit_time;
  bool is_whole = true;  // No run is missing, and each earlier one has its outcome.
};

// Whether FindRuns reads the database for this record.
bool HasMoreInHistory(const Job& job);

// Of one job, task or component, up to the run that `job` is of. For a task that waits in a
// remainder, `job` is that remainder.
RunsOfJob FindRuns(const Context& context, const JobId& id, const Job& job, CompactArena& arena);

}  // namespace slurmlens::jobs
