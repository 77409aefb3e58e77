// A reading of the queue is compared with the last one, so only the jobs that changed cost work.
// The first reading of a process is compared with the runs that the database has open.

#include <algorithm>

#include "history/change.h"
#include "history/retention.h"
#include "history/updates.h"

namespace slurmlens::history {
namespace {

// Open runs are checked against the queue this often, as a poll can add one that no reading has.
constexpr uint32_t kCheckSeconds = 600;
// A node's outage that is shorter than this may pass unseen without a gap.
constexpr Duration kLeastGapOfNodes = std::chrono::minutes(5);
constexpr uint32_t kLeastSecondsBetweenGaps = 300;

bool IsSameToHistory(const Job& a, const Job& b) {
  if (a.state != b.state || a.submit_time != b.submit_time || a.restart_count != b.restart_count ||
      a.gpus != b.gpus)
    return false;
  return !IsFinal(a.phase) || (a.end_time == b.end_time && a.exit_code == b.exit_code &&
                               a.signal == b.signal && a.tasks == b.tasks);
}

bool HasGainedTasks(const Job& before, const Job& remainder) {
  return before.task_list != remainder.task_list &&
         std::ranges::any_of(remainder.extras->task_ranges, [&](const TaskRange& range) {
           return std::ranges::none_of(before.extras->task_ranges, [&](const TaskRange& old) {
             return old.Has(range.first) && old.Has(range.last) &&
                    (range.step % old.step == 0 || range.first == range.last);
           });
         });
}

// Without an earlier reading in this process, the controller's own clock is the witness.
UnixTime SteadyNow(const History& last, const QueueReading& reading, UnixTime now) {
  if (last.now == 0 || !reading.tick) return now;
  if (!last.queue) {
    UnixTime latest = last.steady_now;
    for (const Job& job : reading.jobs->jobs)
      latest = std::max(latest, job.submit_time.value_or(0));
    return std::min(latest, now);
  }
  const int64_t passed =
      std::chrono::ceil<std::chrono::seconds>(*reading.tick - last.read_at).count();
  return std::clamp<int64_t>(now, last.steady_now,
                             last.steady_now + 2 * std::max<int64_t>(passed, 0));
}

// After the clock was set back. Accounting may have been asked about a time that had not come.
void ForgetFuture(History& history) {
  history.seen.Remove({history.now, UINT32_MAX});
  history.lost.Remove({history.now + 1, UINT32_MAX});
  history.accounted = history.settled = {};
  history.gaps_told_until = std::min(history.gaps_told_until, history.now);
}

class QueueComparison {
 public:
  QueueComparison(const History& last, const QueueReading& reading, Change& change)
      : last_(last), reading_(reading), next_(change.history()), change_(change) {}

  void CompareAll() {
    const std::span<const Job> earlier = last_.queue ? last_.queue->jobs : std::span<const Job>();
    auto old = earlier.begin();
    for (const Job& job : reading_.jobs->jobs) {
      for (; old != earlier.end() && KeyOf(*old) < KeyOf(job); ++old) OnGone(*old);
      Compare(old != earlier.end() && KeyOf(*old) == KeyOf(job) ? &*old++ : nullptr, job);
    }
    for (; old != earlier.end(); ++old) OnGone(*old);
    if (!last_.queue || last_.now / kCheckSeconds != next_.now / kCheckSeconds) CheckOpenRuns();
  }

  // `before` is the job's record in the last queue, or null.
  void Compare(const Job* before, const Job& job) {
    if (IsRemainder(job) && !IsFinal(job.phase)) return OnWaitingTasks(before, job);
    // Without a row, a job that waits from before the events began costs nothing.
    const bool needs_no_row = job.phase == Phase::kPending && job.restart_count.value_or(0) == 0 &&
                              (IsInArray(job) || job.submit_time < next_.events_since);
    if (needs_no_row) return before == nullptr && IsInArray(job) ? NoteArray(job) : void();
    if (before != nullptr && IsSameToHistory(*before, job) && !WasTooOld(job)) return;
    const bool had_ended = before != nullptr && IsFinal(before->phase);
    if (before == nullptr && IsInArray(job)) NoteArray(job);
    change_.EditRuns(job.raw_id, [&](Runs& runs, CompactArena& arena) {
      // Its runs have been dropped, or none is kept.
      const bool was_counted = had_ended && runs.empty();
      JobRun* run = MergeQueued(runs, job, change_.observation(), arena);
      if (run == nullptr || !was_counted) return;
      run->is_end_counted = true;
      run->is_outcome_counted = run->has_outcome();
    });
  }

 private:
  // For a job that was there before the clock was set back.
  bool WasTooOld(const Job& job) const {
    return job.end_time < last_.kept_since && job.end_time >= next_.kept_since;
  }

  void NoteArray(const Job& member) {
    if (member.restart_count.value_or(0) == 0 && member.submit_time >= next_.events_since)
      change_.NoteArray(member, *reading_.jobs);
  }

  // `squeue` folds a requeued task back into a remainder.
  void OnWaitingTasks(const Job* before, const Job& remainder) {
    if (before == nullptr) NoteArray(remainder);
    if (before != nullptr && !HasGainedTasks(*before, remainder)) return;
    const auto waits_again = [&](const JobRun& run) {
      return IsOfArray(run, remainder) && HasTask(remainder, run.id.index) &&
             run.stage >= RunStage::kRunning && run.stage != RunStage::kRequeued &&
             !(reading_.is_overtaken && run.observed >= reading_.began);
    };
    CompactArena arena;
    for (const JobRun& task :
         store::RunsOfMembers(change_.connection(), remainder.id.number, arena)) {
      if (!waits_again(task)) continue;
      change_.EditRuns(task.raw_id, [&](Runs& runs, CompactArena& own) {
        MarkRequeued(*std::ranges::find(runs, task.row, &JobRun::row), reading_.began,
                     change_.observation(), own);
      });
    }
  }

  void Lose(TimeRange range) {
    next_.lost.Add(range);
    for (TimeRanges* known : {&next_.seen, &next_.accounted, &next_.settled}) known->Remove(range);
  }

  // MinJobAge counts from a job's end, so one that is COMPLETING for longer is never listed as
  // finished. Accounting will have its outcome, but perhaps not its log files.
  void LoseEndOf(const Job& job, UnixTime last_seen) {
    Lose({last_seen, next_.now + 1});
    const UnixTime started = job.start_time.value_or(last_seen);
    if (HasReleased(job.state))
      Lose(
          {job.expected_end_time.value_or(started), job.expected_end_time.value_or(last_seen) + 1});
    // Slurm ends a suspended job at the time of its suspension.
    if (job.phase == Phase::kSuspended)
      Lose({started + job.extras->run_seconds.value_or(0), last_seen});
  }

  void OnGone(const Job& job) {
    if (IsFinal(job.phase) || IsRemainder(job) || FindListed(*reading_.jobs, job) != nullptr)
      return;
    const bool is_elsewhere = job.cause == Cause::kStartedElsewhere;
    const auto passed = std::chrono::floor<std::chrono::seconds>(next_.read_at - last_.read_at);
    change_.EditRuns(job.raw_id, [&](Runs& runs, CompactArena& arena) {
      const JobRun* known = MergeQueued(runs, job, change_.observation(), arena);
      // A poll may have seen its end.
      if (!is_elsewhere && (known == nullptr || known->is_open()))
        LoseEndOf(job, std::min<UnixTime>(last_.now, next_.now - passed.count()));
      for (JobRun& run : runs) {
        if (run.is_open() && run.id.number == job.id.number)
          MarkLost(run, change_.observation(), arena);
      }
    });
  }

  void CheckOpenRuns() {
    std::vector<uint32_t> raw_ids = store::RawIdsOfOpenRuns(change_.connection());
    if (raw_ids.empty()) return;
    absl::flat_hash_set<uint32_t> listed(reading_.jobs->jobs.size());
    for (const Job& job : reading_.jobs->jobs) listed.insert(job.raw_id);
    for (const uint32_t raw_id : raw_ids) {
      if (listed.contains(raw_id)) continue;
      change_.EditRuns(raw_id, [&](Runs& runs, CompactArena& arena) {
        for (JobRun& run : runs) {
          const bool is_later = reading_.is_overtaken && run.observed >= reading_.began;
          if (!run.is_open() || is_later || FindListed(*reading_.jobs, run) != nullptr) continue;
          LoseEndOf(run, last_.queue ? std::min(run.observed, last_.now) : last_.now);
          MarkLost(run, change_.observation(), arena);
        }
      });
    }
  }

  const History& last_;
  const QueueReading& reading_;
  History& next_;
  Change& change_;
};

// Of the times for which neither the queue nor accounting will ever tell the jobs.
void AnnounceUnknownTime(const QueueReading& reading, bool is_first, Change& change) {
  History& history = change.history();
  TimeRanges unknown = history.GapsIn(history.accounted);
  unknown.Remove({0, std::max(history.events_since, history.gaps_told_until)});
  if (reading.has_accounting) unknown.Remove(history.GapsIn(history.settled));
  if (unknown.empty() ||
      (!is_first && history.now < history.gaps_told_until + kLeastSecondsBetweenGaps))
    return;
  const TimeRange range{unknown.ranges().front().from, unknown.ranges().back().to};
  history.gaps_told_until = range.to;
  change.AddEvent({range.from, EventKind::kGap, 0, "",
                   DescribeGap("Jobs may have started and ended unseen", range)});
}

void Advance(const History& last, const QueueReading& reading, History& next) {
  next.queue = reading.jobs;
  next.now = reading.cluster_time.value_or(reading.began);
  next.read_at = reading.tick.value_or(Tick());
  next.steady_now = SteadyNow(last, reading, next.now);
  if (!last.queue || next.counted_since > reading.began) next.counted_since = reading.began;
  if (last.now == 0) next.events_since = reading.is_recording ? 0 : next.now;
  if (reading.is_recording) next.gaps_told_until = next.now;
  if (!last.queue) {
    // Accounting is asked only about the time since the last process.
    next.accounted.Add(last.seen);
    next.settled.Add(last.seen);
  }
  if (next.now < last.now) ForgetFuture(next);
}

}  // namespace

void AddQueue(store::Connection& connection, History& history, const QueueReading& reading) {
  const History last = history;
  const bool is_new = last.queue != reading.jobs;
  if (is_new) Advance(last, reading, history);
  history.gathers_use = reading.gathers_use;
  // What had ended by the first reading may have been counted before a restart.
  Change change(
      connection, history,
      {history.now, reading.is_public, reading.has_accounting, last.queue != nullptr, last.now});
  if (is_new) QueueComparison(last, reading, change).CompareAll();
  if (last.now != 0 && std::chrono::seconds(int64_t{history.now} - last.now) >
                           std::max(kLeastGapOfNodes, 3 * reading.period)) {
    change.AddEvent(
        {last.now, EventKind::kGap, 0, "",
         DescribeGap("Nodes may have gone down and come back unseen", {last.now, history.now})});
  }
  if (const std::optional<uint32_t> seconds = reading.whole_seconds) {
    history.seen.Add(
        {std::max(history.now - std::min(*seconds, history.now), history.kept_since), history.now});
    history.seen.Remove(history.lost);
    AnnounceUnknownTime(reading, !last.queue, change);
  }
  change.Finish();
}

void AddPoll(store::Connection& connection, History& history, const QueueReading& reading) {
  Change change(connection, history, {reading.began, reading.is_public, reading.has_accounting});
  QueueComparison comparison(history, reading, change);
  const std::vector<Job>& queued = history.queue->jobs;
  for (const Job& job : reading.jobs->jobs) {
    const auto before = std::ranges::lower_bound(queued, KeyOf(job), {}, KeyOf);
    comparison.Compare(before != queued.end() && KeyOf(*before) == KeyOf(job) ? &*before : nullptr,
                       job);
  }
  change.Finish();
}

}  // namespace slurmlens::history
