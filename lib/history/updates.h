#pragma once

// How readings of the queue and of accounting change the history. docs/history.md has the rules.
// Each runs within Database::Write, and changes `history`, which is good only if that commits.

#include <span>

#include "model/jobs/job_detail.h"
#include "store/runs.h"

namespace slurmlens::history {

struct QueueReading {
  std::shared_ptr<const JobTable> jobs;
  UnixTime began = 0;
  bool is_public = false;
  bool has_accounting = false;  // It shows the daemon every job, or may yet.
  bool gathers_use = false;     // As in History.
  std::optional<Tick> tick;     // `began` on the monotonic clock, where the wall clock may jump.
  std::optional<UnixTime> cluster_time;  // `began` on the clock that dates the jobs.
  // It has every job that ended so many seconds before it. Nothing while that is not known.
  std::optional<uint32_t> whole_seconds;
  Duration period{};
  bool is_overtaken = false;  // A poll that has been recorded may be later.
  bool is_recording = false;  // All that it shows is an event, as nothing else will happen.
};

// The same table again adds only `whole_seconds`.
void AddQueue(store::Connection& connection, History& history, const QueueReading& reading);

// For some users' records, which were read after the history's queue.
void AddPoll(store::Connection& connection, History& history, const QueueReading& reading);

// What accounting says of the runs that ended in a range of time.
struct AccountedPiece {
  TimeRange range;
  UnixTime settled_until = 0;  // The controller may not have sent it later ends yet.
  UnixTime observed = 0;
  JobTable runs;
  UnixTime whole_until = UINT32_MAX;  // Later ends are not known to have reached accounting.
};

void AddAccounted(store::Connection& connection, History& history, const AccountedPiece& piece);

// Takes what accounting says of all the runs of the jobs with these raw ids.
void AddLookedUp(store::Connection& connection, History& history, std::span<const uint32_t> raw_ids,
                 const JobTable& runs, UnixTime observed);

// Takes the steps that accounting has of the `asked` runs. A run whose steps have not all ended is
// asked for again, unless it was seen to end before `given_up_before`. Returns how many will not
// be.
size_t AddUse(store::Connection& connection, const store::Runs& asked, const JobTable& runs,
              std::span<const Step> steps, UnixTime given_up_before);

// Gives the events that need wait for accounting no longer. Returns whether there may be more.
bool ReleaseEvents(store::Connection& connection, History& history, UnixTime now,
                   bool has_accounting);

}  // namespace slurmlens::history
