#pragma once

#include <vector>

#include "base/units.h"

namespace slurmlens {

// The seconds from `from` up to but not including `to`.
struct TimeRange {
  bool empty() const { return from >= to; }
  bool operator==(const TimeRange&) const = default;

  UnixTime from = 0;
  UnixTime to = 0;
};

// A set of seconds.
class TimeRanges {
 public:
  void Add(TimeRange range);
  void Add(const TimeRanges& other);
  void Remove(TimeRange range);
  void Remove(const TimeRanges& other);

  // The earliest time from which it has every second before `end`. That may be `end` itself.
  UnixTime WholeSince(UnixTime end) const;

  // Ascending, and apart from each other.
  const std::vector<TimeRange>& ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }

 private:
  std::vector<TimeRange> ranges_;
};

}  // namespace slurmlens
