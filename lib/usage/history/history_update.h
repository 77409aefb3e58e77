#pragma once

// How readings of the queue and of accounting change the History. docs/history.md has the rules.

#include "model/jobs/history.h"

namespace slurmlens::usage {

struct QueueReading {
  std::shared_ptr<const JobTable> jobs;
  UnixTime began = 0;
  bool is_public = false;
  bool has_accounting = false;
  std::optional<Tick> tick;  // `began` on the monotonic clock, where the wall clock may jump.
  std::optional<UnixTime> cluster_time;  // `began` on the clock that dates the jobs.
};

// `history` is null before the first reading.
History AddQueue(const History* history, const QueueReading& reading, const HistoryLimits& limits);

// Notes that the last reading had every job that ended within `seconds` before it.
void NoteSeen(uint32_t seconds, History& history);

// What accounting says of the jobs that ended in a range of time.
struct AccountedPiece {
  TimeRange range;
  UnixTime settled_until = 0;  // The controller may not have sent it later ends yet.
  UnixTime observed = 0;
  JobTable jobs;
  UnixTime whole_until = UINT32_MAX;  // Later ends are not known to have reached accounting.
};

History AddAccounted(const History& history, std::span<const AccountedPiece> pieces,
                     const HistoryLimits& limits);

}  // namespace slurmlens::usage
