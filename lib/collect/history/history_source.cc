#include "collect/history/history_source.h"

#include "collect/history/causes.h"
#include "collect/history/job_use.h"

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
  HistoryFiller(std::shared_ptr<Recorder> recorder, GpuGres gpu_gres)
      : recorder_(std::move(recorder)), gpu_gres_(std::move(gpu_gres)) {}

  Reading operator()(CommandRunner& runner, const Snapshot& current) {
    Reading reading = Read(runner, current);
    reading.apply = [recorder = recorder_](Snapshot& next) { next.history = recorder->Current(); };
    return reading;
  }

 private:
  Reading Read(CommandRunner& runner, const Snapshot& current) {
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
    if (!recorder_->Current()->queue || awaits_config || !SeesAllAccounting(current)) return {};
    const EndedJobs accounting(runner, gpu_gres_,
                               current.commands_version ? current.commands_version->release : 0);
    const absl::Status looked_up = LookUpCauses(*recorder_, accounting, /*only_if_awaited=*/false);
    Reading reading = Fill(accounting, *recorder_->Current());
    reading.status.Update(looked_up);
    reading.absent = absl::IsNotFound(reading.status);
    Finish(/*has_accounting=*/!reading.absent);
    if (reading.status.ok() && config != nullptr && config->gathers_use == true)
      reading.status = use_.Read(*recorder_, accounting);
    return reading;
  }

  void Finish(bool has_accounting) {
    for (bool has_more = true; std::exchange(has_more, false);) {
      const absl::Status written =
          recorder_->Apply([&](store::Connection& connection, History& next) {
            next.accounting_is_behind = !asked_early_.empty();
            next.accounting_reached = reached_;
            has_more = history::ReleaseEvents(connection, next, next.now, has_accounting);
          });
      if (!written.ok()) return;
    }
  }

  // Otherwise an empty piece would pass for a time in which no job ended.
  bool SeesAllAccounting(const Snapshot& current) const {
    const usage::PrivacyPolicy& policy = recorder_->settings().policy;
    const bool awaits_rules = !current.accounting.config && policy.daemon_uid != 0 &&
                              !policy.slurmdbd_private_data &&
                              !current.health(SourceId::kAssociations).absent;
    return !awaits_rules && usage::VisibilityOf(current, policy, /*admin=*/true).has_all_accounting;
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

  Reading Fill(const EndedJobs& accounting, const History& history) {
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
      const history::AccountedPiece piece{range, settled_until, now, std::move(table), reached_};
      // The recorder tells of a database that fails.
      if (!recorder_
               ->Apply([&](store::Connection& connection, History& next) {
                 history::AddAccounted(connection, next, piece);
               })
               .ok())
        break;
      for (TimeRanges* left : {&unasked, &unsettled})
        left->Remove({0, recorder_->Current()->kept_since});
      asked_early_.Add({std::max(range.from, reached_), range.to});
    }
    return reading;
  }

  std::shared_ptr<Recorder> recorder_;
  GpuGres gpu_gres_;
  PieceLengths lengths_;
  UseReader use_;
  UnixTime reached_ = 0;  // Every end before this has reached accounting.
  UnixTime checked_at_ = 0;
  TimeRanges asked_early_;  // These are asked for again once accounting has reached them.
  Tick repeat_at_;
  bool has_failed_ = false;
  UnixTime back_since_ = 0;
};

}  // namespace

SourceCommand FillHistoryCommand(std::shared_ptr<Recorder> recorder, const GpuGres& gpu_gres) {
  return {"sacct", HistoryFiller(std::move(recorder), gpu_gres)};
}

}  // namespace slurmlens::collect
