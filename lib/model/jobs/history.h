#pragma once

#include <memory>

#include "base/time_ranges.h"
#include "model/jobs/finished_counts.h"
#include "model/jobs/history_table.h"

namespace slurmlens {

struct HistoryLimits {
  Duration max_age = std::chrono::hours(24);  // Zero keeps no job.
  size_t max_jobs = 100000;
};

// The finished jobs that are remembered, as of one reading of the queue. usage/history_update.h
// makes each from the last. All its times are those at which jobs ended.
struct History {
  // From when the table has every job that ended before `now`: by the readings of the queue alone,
  // and with accounting.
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

  std::shared_ptr<const HistoryTable> table = std::make_shared<HistoryTable>();
  std::shared_ptr<const FinishedCounts> counts = std::make_shared<FinishedCounts>();
  std::shared_ptr<const JobTable> queue;
  UnixTime now = 0;  // When that was read, by the cluster's clock.
  Tick read_at;      // The same on the monotonic clock.
  // Records age by this. It follows a jump of the clock only slowly, as that may be undone.
  UnixTime steady_now = 0;
  UnixTime counted_since = 0;
  UnixTime kept_since = 0;     // Jobs that ended earlier are too old, or too many.
  UnixTime evicted_until = 0;  // Too many.

  TimeRanges seen;                    // A reading of the queue had every job that ended then.
  TimeRanges lost;                    // A job that ended then left the queue unseen.
  TimeRanges accounted;               // Accounting has given every job that it had for then.
  TimeRanges settled;                 // Asking accounting again would add nothing.
  UnixTime accounting_reached = 0;    // It is known to have every end before this.
  bool accounting_is_behind = false;  // So some gaps stay, although `sacct` answers.

 private:
  UnixTime WholeSinceWith(TimeRanges known) const {
    known.Add(seen);
    return std::max(kept_since, known.WholeSince(now));
  }
};

}  // namespace slurmlens
