#pragma once

#include <algorithm>

#include "base/status.h"
#include "base/time_ranges.h"
#include "base/units.h"

namespace slurmlens::collect {

// How long a range of time `sacct` is asked for. The length follows how the last piece went.
class PieceLengths {
 public:
  // From the end of the last gap back, over as many gaps as its length reaches.
  TimeRange Next(const TimeRanges& gaps) const;
  void AfterSuccess(TimeRange range, size_t jobs, Duration took);
  void AfterTooLong(TimeRange range) { Set((range.to - range.from) / 4); }
  void AfterFailure(TimeRange range, const absl::Status& error);

 private:
  void Set(uint64_t seconds) { seconds_ = std::clamp<uint64_t>(seconds, 1, max_seconds_); }

  static constexpr uint32_t kFirstSeconds = 15 * 60;

  uint32_t seconds_ = kFirstSeconds;
  uint32_t max_seconds_ = 8 * 3600;
};

}  // namespace slurmlens::collect
