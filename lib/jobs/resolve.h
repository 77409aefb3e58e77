#pragma once

// From a job's id to what is known of it: the snapshot and its history first, then the controller,
// then accounting.

#include <memory>
#include <vector>

#include "collect/lookups/polled_job.h"
#include "jobs/lookup_requests.h"
#include "usage/descriptions/description.h"

namespace slurmlens::jobs {

// How long a job's end may take to reach accounting while all is well.
inline constexpr Duration kAccountingLag = std::chrono::seconds(5);

struct JobQuery {
  // A miss or a failure counts only if it was observed from then on.
  Tick since;
  // Nothing observed before then will do.
  Tick not_before = Tick::min();
  bool detail = false;
  std::optional<UnixTime> at;  // The job that had the id then, and not the latest.
};

// Valid while the Context's snapshot is.
struct Resolved {
  // Whether this cluster will never learn how the job ends.
  bool IsLost() const {
    return description.job.phase == Phase::kUnknown && description.job.cause != Cause::kNone;
  }
  // The job itself or one of its members. Null if nothing of it waits.
  const Job* FirstPending() const {
    if (description.members.empty())
      return description.job.phase == Phase::kPending ? &description.job : nullptr;
    const auto found = std::ranges::find(records, Phase::kPending, &Job::phase);
    return found != records.end() ? &*found : nullptr;
  }

  usage::Description description;
  Moment observed;
  bool has_started = false;  // Any of it has had nodes, or all of it has finished.
  size_t signature = 0;      // SignatureOf the description.
  collect::JobSummary summary;
  const Job* blocked = nullptr;  // The pending record that is likeliest never to start, if any is.
  std::vector<const Step*> steps;
  bool are_steps_cut = false;
  LookupResultPtr priorities;  // Only with `detail`, where some of it waits.
  std::vector<Warning> warnings;

  std::span<const Job> records;
  bool has_left_queue = false;   // The controller has none of those.
  std::vector<Job> own_records;  // Storage for `records`, where they were merged or added to.
  CompactArena own_extras;       // Storage for what was added to those, or came from the history.
  std::vector<std::shared_ptr<const collect::LookupResult>> results;  // Storage for the rest.
};

using ResolvedPtr = std::shared_ptr<const Resolved>;

// Returns NotYet after asking for a lookup. NOT_FOUND means that Slurm said so, or that the job is
// not the caller's to see. A large job is worked out once for all who ask about the same records.
Outcome<ResolvedPtr> Resolve(const Context& context, const JobId& id, const JobQuery& query);

// Of what counts as a change. Priorities and estimates move all the time, and do not.
size_t SignatureOf(const usage::Description& description);

// What the poller needs to know of a job that has these records.
collect::JobSummary Summarize(const usage::Queue& queue, const JobId& id,
                              std::span<const Job> records, Moment observed);

}  // namespace slurmlens::jobs
