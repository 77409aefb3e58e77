#pragma once

#include "base/status.h"
#include "base/time_ranges.h"
#include "model/jobs/job.h"

namespace slurmlens::collect {

// How long a range of time `sacct` is asked for. The length follows how the last piece went.
class PieceLengths {
 public:
  // From the end of the last gap back, over as many gaps as its length reaches.
  TimeRange Next(const TimeRanges& gaps) const;
  void Adapt(TimeRange range, const absl::StatusOr<JobTable>& table, Duration took);

 private:
  static constexpr uint32_t kFirstSeconds = 15 * 60;

  uint32_t seconds_ = kFirstSeconds;
  uint32_t max_seconds_ = 8 * 3600;
};

}  // namespace slurmlens::collect
