#include "collect/sources/piece_lengths.h"

#include <algorithm>

#include "slurm/commands/errors.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kJobsPerPiece = 4000;
constexpr Duration kSlowPiece = std::chrono::seconds(10);  // Four times as much might time out.
constexpr uint32_t kLeastSecondsAfterFailure = 60;

}  // namespace

TimeRange PieceLengths::Next(const TimeRanges& gaps) const {
  const UnixTime to = gaps.ranges().back().to;
  const UnixTime reach = to - std::min(to, seconds_);
  const auto first = std::ranges::upper_bound(gaps.ranges(), reach, {}, &TimeRange::to);
  return {std::max(first->from, reach), to};
}

void PieceLengths::Adapt(TimeRange range, const absl::StatusOr<JobTable>& table, Duration took) {
  const uint64_t seconds = range.to - range.from;
  uint64_t next = seconds / 4;
  if (table.ok()) {
    const uint64_t most = std::max<uint64_t>(took < kSlowPiece ? 4 * seconds : 0, seconds_);
    next = std::min(seconds * kJobsPerPiece / std::max<size_t>(table->jobs.size(), 1), most);
  } else if (!absl::IsOutOfRange(table.status())) {
    next = std::max<uint64_t>(next, std::min(seconds_, kLeastSecondsAfterFailure));
    // Only this failure is sure to come again.
    if (slurm::MeansRangeTooLong(MessageOf(table.status()))) max_seconds_ = next;
  }
  seconds_ = std::clamp<uint64_t>(next, 1, max_seconds_);
}

}  // namespace slurmlens::collect
