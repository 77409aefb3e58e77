#include "collect/sources/history_source.h"

#include "collect/sources/ended_jobs.h"
#include "usage/history/history_update.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

// A run starts no piece after either. The rest waits for the next run.
constexpr Duration kMaxRunTime = 2s;
constexpr size_t kMaxJobsPerRun = 20000;
// slurmdbd may show an end some time after it has taken it, so the last minutes are asked for
// again.
constexpr uint32_t kAccountingLagSeconds = 120;
constexpr Duration kLeastTimeBetweenRepeats = 5s;

// The first queue may lack jobs that MinJobAge says it has, as that may just have been raised.
TimeRanges UnaskedBeforeStart(const History& history) {
  TimeRanges ranges;
  ranges.Add({history.kept_since, std::min(history.counted_since, history.now)});
  for (const TimeRanges* asked : {&history.accounted, &history.settled}) ranges.Remove(*asked);
  return ranges;
}

class HistoryFiller {
 public:
  HistoryFiller(const HistorySettings& settings, GpuGres gpu_gres)
      : settings_(settings), gpu_gres_(std::move(gpu_gres)) {}

  Reading operator()(CommandRunner& runner, const Snapshot& current) {
    // Without the configuration it is not known what the queue covers, or if there is accounting.
    if (const SourceHealth& layout = current.health(SourceId::kLayout); layout.absent)
      return {.status = layout.status, .absent = true};
    const ControllerConfig* config = current.layout.config.get();
    if (config != nullptr && !config->accounts_for_jobs)
      return {.status = absl::NotFoundError("accounting keeps no jobs here (nojobs)"),
              .absent = true};
    const bool awaits_config =
        config == nullptr &&
        !absl::IsNotFound(current.health(SourceId::kLayout).commands[0].status);
    if (!current.history || awaits_config || !SeesAllAccounting(current)) return {};
    const EndedJobs accounting(runner, gpu_gres_,
                               current.commands_version ? current.commands_version->release : 0);
    const auto pieces = std::make_shared<std::vector<usage::AccountedPiece>>();
    Reading reading = Fill(accounting, *current.history, *pieces);
    reading.absent = absl::IsNotFound(reading.status);
    reading.apply = [pieces, limits = settings_.limits, reached = reached_,
                     is_behind = !asked_early_.empty()](Snapshot& snapshot) {
      if (pieces->empty() && snapshot.history->accounting_is_behind == is_behind) return;
      History history = usage::AddAccounted(*snapshot.history, *pieces, limits);
      history.accounting_is_behind = is_behind;
      history.accounting_reached = reached;
      snapshot.history = std::make_shared<History>(std::move(history));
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

  // Asks at most once for each reading of the queue, and only while a gap needs it.
  void CheckProgress(const EndedJobs& accounting, const History& history, const TimeRanges& gaps) {
    reached_ = std::min(reached_, history.now);  // The clock may have been set back.
    if (!gaps.empty() && gaps.ranges().back().to > reached_ &&
        std::exchange(checked_at_, history.now) != history.now) {
      reached_ = std::max(reached_, accounting.ReachedTime(*history.queue, history.now));
    }
    asked_early_.Remove({0, std::max(reached_, history.kept_since)});
    asked_early_.Remove({history.now, UINT32_MAX});
  }

  Reading Fill(const EndedJobs& accounting, const History& history,
               std::vector<usage::AccountedPiece>& pieces) {
    TimeRanges unsettled = history.GapsIn(history.settled);
    unsettled.Add(UnaskedBeforeStart(history));
    CheckProgress(accounting, history, unsettled);
    unsettled.Remove(asked_early_);
    TimeRanges unasked = unsettled;
    unasked.Remove(history.accounted);
    const Moment started = Clock().Now();
    if (started.tick < repeat_at_) unsettled = unasked;
    if (unsettled.empty()) return {};
    if (started.tick >= repeat_at_) repeat_at_ = started.tick + kLeastTimeBetweenRepeats;

    const UnixTime now = std::max(history.now, ToUnixTime(started.wall));
    back_since_ = std::exchange(has_failed_, false) ? now : std::min(back_since_, now);
    const UnixTime settled_until =
        now < back_since_ + kAccountingLagSeconds ? 0 : now - kAccountingLagSeconds;
    Reading reading;
    for (size_t jobs = 0; !unsettled.empty() && jobs < kMaxJobsPerRun &&
                          Clock().Now().tick < started.tick + kMaxRunTime;) {
      const TimeRange range = lengths_.Next(unasked.empty() ? unsettled : unasked);
      const Tick asked = Clock().Now().tick;
      absl::StatusOr<EndedJobs::Answer> answer = accounting.In(range);
      if (!answer.ok()) {
        lengths_.AfterFailure(range, answer.status());
        reading.status = answer.status();
        has_failed_ = true;
        break;
      }
      if (answer->is_too_long) {
        lengths_.AfterTooLong(range);
        continue;
      }
      JobTable& table = answer->jobs;
      lengths_.AfterSuccess(range, table.jobs.size(), Clock().Now().tick - asked);
      jobs += table.jobs.size();
      if (table.skipped.count > 0) reading.skipped = table.skipped;
      unasked.Remove(range);
      unsettled.Remove(range);
      pieces.push_back({range, settled_until, now, std::move(table), reached_});
      asked_early_.Add({std::max(range.from, reached_), range.to});
    }
    return reading;
  }

  HistorySettings settings_;
  GpuGres gpu_gres_;
  PieceLengths lengths_;
  UnixTime reached_ = 0;  // Every end before this has reached accounting.
  UnixTime checked_at_ = 0;
  TimeRanges asked_early_;  // These are asked for again once accounting has reached them.
  Tick repeat_at_;
  bool has_failed_ = false;
  UnixTime back_since_ = 0;
};

}  // namespace

void FollowQueue(const HistorySettings& settings, const CommandRunner& runner, Snapshot& snapshot) {
  const SourceHealth& health = snapshot.health(SourceId::kJobs);
  const CommandHealth& squeue = health.commands[0];
  if (!snapshot.jobs || !squeue.collected) return;
  const ControllerConfig* config = snapshot.layout.config.get();
  const History* last = snapshot.history.get();
  const UnixTime began = ToUnixTime(squeue.collected->wall);
  History history =
      last != nullptr && last->queue == snapshot.jobs
          ? *last
          : usage::AddQueue(last,
                            {snapshot.jobs, began, squeue.is_public,
                             config == nullptr || config->accounts_for_jobs, squeue.collected->tick,
                             runner.TimeOf(*snapshot.jobs, began)},
                            settings.limits);
  // From 24.05 a cache file has no finished jobs.
  if (config != nullptr &&
      usage::VisibilityOf(snapshot, settings.policy, /*admin=*/true).has_all_jobs &&
      squeue.status.ok() && !squeue.from_cache && squeue.skipped.count == 0) {
    // The controller may have answered only as the command ended.
    const uint32_t late = ToUnixTime(squeue.collected->wall + health.duration) - began + 1;
    usage::NoteSeen(config->min_job_age - std::min(late, config->min_job_age), history);
  }
  snapshot.history = std::make_shared<History>(std::move(history));
}

SourceCommand FillHistoryCommand(const HistorySettings& settings, const GpuGres& gpu_gres) {
  return {"sacct", HistoryFiller(settings, gpu_gres)};
}

}  // namespace slurmlens::collect
