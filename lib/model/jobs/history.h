#pragma once

#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "base/time_ranges.h"
#include "model/jobs/failing_node.h"
#include "model/jobs/finished_counts.h"
#include "model/starts/start_history.h"

namespace slurmlens {
namespace store {
class Database;
}

struct HistoryLimits {
  Duration max_age = std::chrono::hours(24);  // Zero keeps no job.
  size_t max_jobs = 100000;
};

// For which times the database has every job. All are times at which jobs ended.
struct Coverage {
  // From when it has every job that ended before `now`: by the readings of the queue alone, and
  // with accounting.
  UnixTime SeenSince() const { return WholeSinceWith({}); }
  UnixTime CoveredSince() const { return WholeSinceWith(accounted); }

  // What neither the queue nor `known` accounts for.
  TimeRanges GapsIn(const TimeRanges& known) const {
    TimeRanges gaps;
    gaps.Add({kept_since, now});
    gaps.Remove(seen);
    gaps.Remove(known);
    return gaps;
  }

  UnixTime now = 0;  // When the queue was last read, by the cluster's clock.
  // Records age by this. It follows a jump of the clock only slowly, as that may be undone.
  UnixTime steady_now = 0;
  UnixTime kept_since = 0;     // Jobs that ended earlier are too old, or too many.
  UnixTime evicted_until = 0;  // Too many.
  UnixTime events_since = 0;   // What happened earlier is no event.
  UnixTime gaps_told_until = 0;

  TimeRanges seen;       // A reading of the queue had every job that ended then.
  TimeRanges lost;       // A job that ended then left the queue unseen.
  TimeRanges accounted;  // Accounting has given every job that it had for then.
  TimeRanges settled;    // Asking accounting again would add nothing.

 private:
  UnixTime WholeSinceWith(TimeRanges known) const {
    known.Add(seen);
    return std::max(kept_since, known.WholeSince(now));
  }
};

// What has been sampled of the runs that go on, by raw id and start.
using RunningSamples = absl::flat_hash_map<std::pair<uint32_t, UnixTime>, SampledUse>;

// What is remembered, as of one reading of the queue. The database itself may be further on.
struct History : Coverage {
  // Null if it has none.
  const SampledUse* SamplesOf(const Job& job) const {
    const auto found = samples->find({job.raw_id, job.start_time.value_or(0)});
    return found != samples->end() ? &found->second : nullptr;
  }

  std::shared_ptr<store::Database> database;  // Null until it is known to be this cluster's.
  std::string problem;                        // Why it is not being saved, or has begun anew.
  HistoryLimits limits;
  std::shared_ptr<const FinishedCounts> counts = std::make_shared<FinishedCounts>();
  std::shared_ptr<const JobTable> queue;  // Null before this process has recorded one.
  std::shared_ptr<const RunningSamples> samples = std::make_shared<RunningSamples>();
  std::shared_ptr<const std::vector<FailingNode>> failing_nodes;  // Null until they are known.
  std::shared_ptr<const StartHistory> starts = std::make_shared<StartHistory>();
  bool gathers_use = false;  // Accounting has what steps used, or is not known to lack it.
  Tick read_at;              // `now` on the monotonic clock.
  UnixTime counted_since = 0;
  UnixTime accounting_reached = 0;    // It is known to have every end before this.
  bool accounting_is_behind = false;  // So some gaps stay, although `sacct` answers.
};

}  // namespace slurmlens
