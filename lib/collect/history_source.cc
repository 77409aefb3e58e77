#include "collect/history_source.h"

#include "slurm/sacct.h"
#include "usage/history_update.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

// A piece's length follows the number of jobs in the last one.
constexpr uint32_t kFirstPieceSeconds = 15 * 60;
constexpr uint32_t kMaxPieceSeconds = 8 * 3600;
constexpr size_t kJobsPerPiece = 4000;
// Output beyond this is dropped, and a shorter piece is asked for.
constexpr size_t kMaxPieceBytes = 6 * kMiB;
// A run starts no piece after either. The rest waits for the next run.
constexpr Duration kMaxRunTime = 2s;
constexpr size_t kMaxJobsPerRun = 20000;
// The controller sends ends to slurmdbd late, above all when that has been away. So the last
// minutes are asked for again.
constexpr uint32_t kAccountingLagSeconds = 120;
constexpr Duration kLeastTimeBetweenRepeats = 5s;

class HistoryFiller {
 public:
  HistoryFiller(const HistorySettings& settings, GpuGres gpu_gres)
      : settings_(settings), gpu_gres_(std::move(gpu_gres)) {}

  Reading operator()(CommandRunner& runner, const Snapshot& current) {
    // Without the configuration it is not known what the queue covers, or if there is accounting.
    if (const SourceHealth& layout = current.health(SourceId::kLayout); layout.absent)
      return {.status = layout.status, .absent = true};
    if (!current.history || (!current.layout.config && !runner.is_replay())) return {};
    if (!runner.is_replay() && !SeesAllAccounting(current)) return {};
    const History& history = *current.history;
    const Moment started = Clock().Now();
    TimeRanges unsettled = history.GapsIn(history.settled);
    TimeRanges unasked = unsettled;
    unasked.Remove(history.accounted);
    if (unsettled.empty()) max_piece_seconds_ = kMaxPieceSeconds;
    if (started.tick < repeat_at_) unsettled = unasked;
    if (unsettled.empty()) return {};
    if (started.tick >= repeat_at_) repeat_at_ = started.tick + kLeastTimeBetweenRepeats;

    const UnixTime now = std::max(history.now, ToUnixTime(started.wall));
    if (std::exchange(has_failed_, false)) back_since_ = now;
    const UnixTime settled_until =
        now < back_since_ + kAccountingLagSeconds ? 0 : now - kAccountingLagSeconds;
    const int release = current.commands_version ? current.commands_version->release : 0;
    const auto pieces = std::make_shared<std::vector<usage::AccountedPiece>>();
    Reading reading;
    for (size_t jobs = 0; !unsettled.empty() && jobs < kMaxJobsPerRun &&
                          Clock().Now().tick < started.tick + kMaxRunTime;) {
      // A recording has one output, whatever is asked.
      const TimeRange range = runner.is_replay() ? TimeRange{0, UINT32_MAX}
                                                 : NextPiece(unasked.empty() ? unsettled : unasked);
      absl::StatusOr<JobTable> table = Ask(runner, range, release);
      Adapt(range, table);
      if (absl::IsOutOfRange(table.status())) continue;
      if (!table.ok()) {
        reading.status = table.status();
        has_failed_ = true;
        break;
      }
      jobs += table->jobs.size();
      if (table->skipped.count > 0) reading.skipped = table->skipped;
      unasked.Remove(range);
      unsettled.Remove(range);
      pieces->push_back(
          {range, runner.is_replay() ? range.to : settled_until, now, *std::move(table)});
    }
    reading.absent = absl::IsNotFound(reading.status);
    reading.apply = [pieces, limits = settings_.limits](Snapshot& snapshot) {
      snapshot.history =
          std::make_shared<History>(usage::AddAccounted(*snapshot.history, *pieces, limits));
    };
    return reading;
  }

 private:
  // Otherwise an empty piece would pass for a time in which no job ended.
  bool SeesAllAccounting(const Snapshot& current) const {
    const bool awaits_rules = !current.accounting.config && settings_.policy.daemon_uid != 0 &&
                              !settings_.policy.slurmdbd_private_data &&
                              !current.health(SourceId::kAssociations).absent;
    return !awaits_rules &&
           usage::VisibilityOf(current, settings_.policy, /*admin=*/true).has_all_accounting;
  }

  // From the end of the last gap back, over as many gaps as its length reaches.
  TimeRange NextPiece(const TimeRanges& gaps) const {
    const UnixTime to = gaps.ranges().back().to;
    const UnixTime reach = to - std::min(to, piece_seconds_);
    const auto first = std::ranges::upper_bound(gaps.ranges(), reach, {}, &TimeRange::to);
    return {std::max(first->from, reach), to};
  }

  void Adapt(TimeRange range, const absl::StatusOr<JobTable>& table) {
    const uint64_t seconds = range.to - range.from;
    uint64_t next = piece_seconds_;
    if (table.ok()) {
      next = seconds * kJobsPerPiece / std::max<size_t>(table->jobs.size(), 1);
      next = std::min(next, std::max<uint64_t>(4 * seconds, piece_seconds_));
    } else if (absl::IsOutOfRange(table.status())) {
      next = seconds / 4;
    } else if (seconds > (absl::IsDeadlineExceeded(table.status()) ? 60 : kFirstPieceSeconds)) {
      // slurmdbd also refuses a range that is longer than its MaxQueryTimeRange.
      max_piece_seconds_ = seconds / 4;
    }
    piece_seconds_ = std::clamp<uint64_t>(next, 1, max_piece_seconds_);
  }

  // Fails with OUT_OF_RANGE if a shorter piece is needed.
  absl::StatusOr<JobTable> Ask(CommandRunner& runner, TimeRange range, int release) const {
    // Steps are left out: one job can have a hundred thousand.
    const Command command{
        "sacct",
        {"--local", "--allusers", "--allocations", "--duplicates", "--parsable2",
         "--delimiter=" + FreshSeparator(), "--format=" + slurm::SacctFormat(release),
         fmt::format("--state={}", slurm::kSacctEndStates),
         "--starttime=" + slurm::SacctTime(range.from), "--endtime=" + slurm::SacctTime(range.to)},
        "sacct.txt",
        {"TZ=UTC"}};
    const bool can_shorten = range.to - range.from > 1 && !runner.is_replay();
    ASSIGN_OR_RETURN(const std::string output, Capture(runner, command, can_shorten));
    auto accounted = slurm::ParseSacct(
        output, {gpu_gres_, runner.is_replay(), release, /*has_steps=*/runner.is_replay()});
    if (!accounted.ok()) return Annotate(runner.NameOutput(command), accounted.status());
    return std::move(accounted->jobs);
  }

  static absl::StatusOr<std::string> Capture(CommandRunner& runner, const Command& command,
                                             bool can_shorten) {
    if (!can_shorten) return runner.Capture(command);
    absl::StatusOr<std::string> output = runner.Capture(command, kMaxPieceBytes);
    return absl::IsResourceExhausted(output.status()) ? absl::OutOfRangeError("") : output;
  }

  HistorySettings settings_;
  GpuGres gpu_gres_;
  uint32_t piece_seconds_ = kFirstPieceSeconds;
  uint32_t max_piece_seconds_ = kMaxPieceSeconds;
  Tick repeat_at_;
  bool has_failed_ = false;
  UnixTime back_since_ = 0;
};

}  // namespace

void FollowQueue(const HistorySettings& settings, Snapshot& snapshot) {
  const SourceHealth& health = snapshot.health(SourceId::kJobs);
  const CommandHealth& squeue = health.commands[0];
  if (!snapshot.jobs || !squeue.collected) return;
  const ControllerConfig* config = snapshot.layout.config.get();
  const History* last = snapshot.history.get();
  History history =
      last != nullptr && last->queue == snapshot.jobs
          ? *last
          : usage::AddQueue(last,
                            {snapshot.jobs, ToUnixTime(squeue.collected->wall), squeue.from_cache,
                             settings.policy.replay, config == nullptr || config->has_accounting},
                            settings.limits);
  // From 24.05 a cache file has no finished jobs.
  if (config != nullptr &&
      usage::VisibilityOf(snapshot, settings.policy, /*admin=*/true).has_all_jobs &&
      squeue.status.ok() && !squeue.from_cache && squeue.skipped.count == 0) {
    // The controller may have answered only as the command ended.
    const uint32_t late = ToUnixTime(squeue.collected->wall + health.duration) -
                          ToUnixTime(squeue.collected->wall) + 1;
    usage::NoteSeen(config->min_job_age - std::min(late, config->min_job_age), history);
  }
  snapshot.history = std::make_shared<History>(std::move(history));
}

SourceCommand FillHistoryCommand(const HistorySettings& settings, const GpuGres& gpu_gres) {
  return {"sacct", HistoryFiller(settings, gpu_gres)};
}

}  // namespace slurmlens::collect
