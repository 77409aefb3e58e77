#include "collect/history/ended_jobs.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/text.h"
#include "collect/lookups/lookup_commands.h"
#include "slurm/commands/errors.h"
#include "slurm/commands/sacct.h"
#include "slurm/commands/statistics.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kMaxPieceBytes = 6 * kMiB;
constexpr size_t kMaxBytesOfOneJob = 24 * kMiB;  // About 50,000 steps.
constexpr uint32_t kSecondsCompared = 60;

// 0 if none has ended in the range.
UnixTime LastEndIn(const JobTable& table, TimeRange range) {
  UnixTime last = 0;
  for (const Job& job : table.jobs) {
    if (job.end_time >= range.from && job.end_time < range.to) last = std::max(last, *job.end_time);
  }
  return last;
}

constexpr size_t kJobsPerPiece = 4000;
constexpr Duration kSlowPiece = std::chrono::seconds(10);  // Four times as much might time out.
constexpr uint32_t kLeastSecondsAfterFailure = 60;

}  // namespace

absl::StatusOr<EndedJobs::Answer> EndedJobs::Run(Command command, bool with_steps,
                                                 std::optional<size_t> max_bytes) const {
  if (!with_steps) command.arguments.emplace_back("--allocations");
  const absl::StatusOr<std::string> output =
      max_bytes ? runner_.Capture(command, *max_bytes) : runner_.Capture(command);
  if (max_bytes && absl::IsResourceExhausted(output.status())) return Answer{.is_too_long = true};
  RETURN_IF_ERROR(output.status());
  auto accounted = slurm::ParseSacct(*output, {gpu_gres_, release_, with_steps, /*each_run=*/true});
  if (!accounted.ok()) return Annotate(runner_.NameOutput(command), accounted.status());
  return Answer{std::move(accounted->jobs), std::move(accounted->steps)};
}

absl::StatusOr<EndedJobs::Answer> EndedJobs::In(TimeRange range) const {
  Command command = SacctCommand(release_);
  command.arguments.insert(
      command.arguments.end(),
      {"--allusers", fmt::format("--state={}", slurm::kSacctEndStates),
       "--starttime=" + slurm::SacctTime(range.from), "--endtime=" + slurm::SacctTime(range.to)});
  command.environment = {"TZ=UTC"};
  command.ended_in = range;
  // One job can have a hundred thousand steps.
  return Run(std::move(command), /*with_steps=*/false,
             range.to - range.from > 1 ? std::optional(kMaxPieceBytes) : std::nullopt);
}

absl::StatusOr<EndedJobs::Answer> EndedJobs::Of(std::span<const uint32_t> raw_ids,
                                                bool with_steps) const {
  std::vector<uint32_t> ids;
  std::ranges::copy_if(raw_ids, std::back_inserter(ids), CanLookUp);
  if (ids.empty()) return Answer();
  Command command = SacctCommand(release_);
  command.arguments.push_back(fmt::format("--jobs={}", fmt::join(ids, ",")));
  return Run(std::move(command), with_steps,
             with_steps ? std::optional(kMaxPieceBytes) : std::nullopt);
}

// The raw id of an array's last task would select all its tasks.
absl::StatusOr<EndedJobs::Answer> EndedJobs::StepsOf(std::span<const JobRun> runs) const {
  std::set<std::string> ids;
  for (const JobRun& run : runs) {
    if (!CanLookUp(run.raw_id)) continue;
    ids.insert(ToString(run.id.kind == JobId::Kind::kArrayTask ? run.id : JobId{run.raw_id}));
  }
  if (ids.empty()) return Answer();
  Command command = SacctCommand(release_);
  command.arguments.push_back("--jobs=" + Join(ids, ","));
  return Run(std::move(command), /*with_steps=*/true,
             ids.size() > 1 ? kMaxPieceBytes : kMaxBytesOfOneJob);
}

// The controller queues what it has to tell slurmdbd, and sends it in order. So all has arrived if
// that queue is empty. On a busy cluster it seldom is, and the last end that has arrived tells.
UnixTime EndedJobs::ReachedTime(const JobTable& queue, UnixTime now) const {
  const auto statistics = runner_.Read(SdiagCommand(), slurm::ParseSdiag);
  if (statistics.ok() && statistics->dbd_queue == 0U) return now;
  const bool has_sdiag = !absl::IsNotFound(statistics.status());
  const UnixTime last_end = LastEndIn(queue, {1, now + 1});
  if (!has_sdiag && last_end == 0) return now;  // Nothing could show that it is behind.
  const UnixTime to = (last_end > 0 ? last_end : now) + 1;
  const TimeRange compared{to - std::min(to, kSecondsCompared), to};
  const absl::StatusOr<Answer> accounted = In(compared);
  const UnixTime reached = accounted.ok() ? LastEndIn(accounted->jobs, compared) : 0;
  return !has_sdiag && reached == last_end ? now : reached;
}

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
