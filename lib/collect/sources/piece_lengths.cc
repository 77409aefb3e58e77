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

void PieceLengths::AfterSuccess(TimeRange range, size_t jobs, Duration took) {
  const uint64_t seconds = range.to - range.from;
  const uint64_t most = std::max<uint64_t>(took < kSlowPiece ? 4 * seconds : 0, seconds_);
  Set(std::min(seconds * kJobsPerPiece / std::max<size_t>(jobs, 1), most));
}

void PieceLengths::AfterFailure(TimeRange range, const absl::Status& error) {
  const uint32_t next =
      std::max((range.to - range.from) / 4, std::min(seconds_, kLeastSecondsAfterFailure));
  // Only this failure is sure to come again.
  if (slurm::MeansRangeTooLong(MessageOf(error))) max_seconds_ = next;
  Set(next);
}

}  // namespace slurmlens::collect
