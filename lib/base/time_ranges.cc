#include "base/time_ranges.h"

#include <algorithm>

namespace slurmlens {

void TimeRanges::Add(TimeRange range) {
  if (range.empty()) return;
  const auto first = std::ranges::lower_bound(ranges_, range.from, {}, &TimeRange::to);
  const auto last = std::ranges::upper_bound(ranges_, range.to, {}, &TimeRange::from);
  if (first != last) range = {std::min(range.from, first->from), std::max(range.to, last[-1].to)};
  ranges_.insert(ranges_.erase(first, last), range);
}

void TimeRanges::Add(const TimeRanges& other) {
  for (const TimeRange& range : other.ranges_) Add(range);
}

void TimeRanges::Remove(TimeRange range) {
  if (range.empty()) return;
  const auto first = std::ranges::upper_bound(ranges_, range.from, {}, &TimeRange::to);
  const auto last = std::ranges::lower_bound(ranges_, range.to, {}, &TimeRange::from);
  if (first == last) return;
  const TimeRange before{first->from, range.from};
  const TimeRange after{range.to, last[-1].to};
  ranges_.erase(first, last);
  Add(before);
  Add(after);
}

void TimeRanges::Remove(const TimeRanges& other) {
  for (const TimeRange& range : other.ranges_) Remove(range);
}

UnixTime TimeRanges::WholeSince(UnixTime end) const {
  const auto range = std::ranges::lower_bound(ranges_, end, {}, &TimeRange::to);
  return range == ranges_.end() ? end : std::min(range->from, end);
}

}  // namespace slurmlens
