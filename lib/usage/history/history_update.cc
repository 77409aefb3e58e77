// A reading of the queue is compared with the last one, so only the jobs that changed cost work.
// That comparison also counts each end once, however few records the table may keep.

#include "usage/history/history_update.h"

#include <algorithm>

#include "usage/history/history_edit.h"

namespace slurmlens::usage {
namespace {

bool HaveOneOutcome(const Job& a, const Job& b) {
  return a.state == b.state && a.end_time == b.end_time && a.exit_code == b.exit_code &&
         a.signal == b.signal && a.submit_time == b.submit_time && a.tasks == b.tasks;
}

// Whether `job` has the raw id of an older job, and is not the same one requeued.
bool ReusesId(const HistoryRecord& older, const Job& job) {
  return !HaveOneOwner(older, job) || older.id.number != job.id.number ||
         (job.restart_count == 0U && job.submit_time > older.time());
}

UnixTime SteadyNow(const History* last, const QueueReading& reading, UnixTime now) {
  if (last == nullptr || !reading.tick) return now;
  const int64_t passed =
      std::chrono::ceil<std::chrono::seconds>(*reading.tick - last->read_at).count();
  return std::clamp<int64_t>(now, last->steady_now,
                             last->steady_now + 2 * std::max<int64_t>(passed, 0));
}

// After the clock was set back. Accounting may have been asked about a time that had not come.
void ForgetFuture(History& history) {
  history.seen.Remove({history.now, UINT32_MAX});
  history.lost.Remove({history.now + 1, UINT32_MAX});
  history.accounted = history.settled = {};
}

class QueueComparison {
 public:
  QueueComparison(const History* last, const QueueReading& reading, History& next,
                  HistoryEdit& edit)
      : last_(last), reading_(reading), next_(next), edit_(edit) {}

  void Run() {
    const std::span<const Job> earlier = last_ ? last_->queue->jobs : std::span<const Job>();
    auto old = earlier.begin();
    for (const Job& job : reading_.jobs->jobs) {
      for (; old != earlier.end() && KeyOf(*old) < KeyOf(job); ++old) OnGone(*old);
      const Job* before = old != earlier.end() && KeyOf(*old) == KeyOf(job) ? &*old++ : nullptr;
      const bool had_ended = before != nullptr && IsFinal(before->phase);
      if (IsFinal(job.phase)) {
        if (!had_ended || !HaveOneOutcome(*before, job) || WasTooOld(job)) OnEnded(job, had_ended);
        continue;
      }
      if (before == nullptr || had_ended) OnUnfinished(job, had_ended);
      if (IsRemainder(job) && (before == nullptr || before->task_list != job.task_list))
        OnWaitingTasks(job);
    }
    for (; old != earlier.end(); ++old) OnGone(*old);
  }

 private:
  void Put(const Job& job, bool is_counted) {
    edit_.Put({job, reading_.began, is_counted, reading_.is_public});
  }

  // For a job that was there before the clock was set back.
  bool WasTooOld(const Job& job) const {
    return job.end_time < last_->kept_since && job.end_time >= next_.kept_since;
  }

  bool IsCounted(const Job& job, bool had_ended) const {
    const HistoryRecord* known = edit_.Find(job.raw_id);
    return known == nullptr ? had_ended : known->is_counted && !ReusesId(*known, job);
  }

  // What had ended by the first reading may have been counted before a restart.
  void OnEnded(const Job& job, bool had_ended) {
    if (last_ != nullptr && !IsCounted(job, had_ended)) edit_.Count(job);
    Put(job, /*is_counted=*/true);
  }

  void OnUnfinished(const Job& job, bool had_ended) {
    if (IsCounted(job, had_ended)) Put(job, /*is_counted=*/true);
  }

  void OnWaitingTasks(const Job& remainder) {
    for (const HistoryRecord* record : next_.table->WithNumber(remainder.id.number)) {
      if (!IsFinal(record->phase) || record->id.kind != JobId::Kind::kArrayTask ||
          !HaveOneOwner(*record, remainder) || !HasTask(remainder, record->id.index))
        continue;
      Job requeued = *record;
      requeued.phase = Phase::kPending;
      requeued.end_time.reset();
      Put(requeued, /*is_counted=*/true);
    }
  }

  void Lose(TimeRange range) {
    next_.lost.Add(range);
    for (TimeRanges* known : {&next_.seen, &next_.accounted, &next_.settled}) known->Remove(range);
  }

  // MinJobAge counts from a job's end, so one that is COMPLETING for longer is never listed as
  // finished. Accounting will have its outcome, but perhaps not its log files.
  void OnGone(const Job& job) {
    if (IsFinal(job.phase) || IsRemainder(job) || job.cause == Cause::kStartedElsewhere ||
        IsListed(*reading_.jobs, job))
      return;
    const auto passed = std::chrono::floor<std::chrono::seconds>(next_.read_at - last_->read_at);
    Lose({std::min<UnixTime>(last_->now, next_.now - passed.count()), next_.now + 1});
    const UnixTime started = job.start_time.value_or(last_->now);
    if (HasReleased(job.state))
      Lose({job.expected_end_time.value_or(started),
            job.expected_end_time.value_or(last_->now) + 1});
    // Slurm ends a suspended job at the time of its suspension.
    if (job.phase == Phase::kSuspended)
      Lose({started + job.extras->run_seconds.value_or(0), last_->now});
    if (reading_.has_accounting) Put(job, IsCounted(job, /*had_ended=*/false));
  }

  const History* last_;
  const QueueReading& reading_;
  History& next_;
  HistoryEdit& edit_;
};

// The controller's record is the better one, unless the job has run again since.
bool Supersedes(const Job& accounted, const HistoryRecord& known) {
  if (!IsFinal(known.phase)) return !(accounted.end_time < known.submit_time);
  return accounted.end_time > known.end_time && accounted.submit_time > known.submit_time;
}

// A resize starts a new row, with that moment for its submit time and its start. The row before it
// may come only with an earlier piece.
void AddEarlierPart(const Job& part, HistoryEdit& edit) {
  const HistoryRecord* known = edit.Find(part.raw_id);
  if (known == nullptr || !known->from_accounting || known->submit_time != known->start_time ||
      known->id != part.id || !HaveOneOwner(*known, part) || !part.start_time ||
      part.start_time >= known->start_time)
    return;
  HistoryRecord whole = *known;
  whole.submit_time = part.submit_time;
  whole.eligible_time = part.eligible_time;
  whole.start_time = part.start_time;
  edit.Put(whole);
}

}  // namespace

History AddQueue(const History* history, const QueueReading& reading, const HistoryLimits& limits) {
  History next = history != nullptr ? *history : History();
  next.queue = reading.jobs;
  next.now = reading.cluster_time.value_or(reading.began);
  next.read_at = reading.tick.value_or(Tick());
  next.steady_now = SteadyNow(history, reading, next.now);
  if (history == nullptr || next.counted_since > reading.began) next.counted_since = reading.began;
  if (history != nullptr && next.now < history->now) ForgetFuture(next);
  HistoryEdit edit(next, limits);
  QueueComparison(history, reading, next, edit).Run();
  edit.Finish();
  return next;
}

void NoteSeen(uint32_t seconds, History& history) {
  history.seen.Add(
      {std::max(history.now - std::min(seconds, history.now), history.kept_since), history.now});
  history.seen.Remove(history.lost);
}

History AddAccounted(const History& history, std::span<const AccountedPiece> pieces,
                     const HistoryLimits& limits) {
  History next = history;
  HistoryEdit edit(next, limits);
  for (const AccountedPiece& piece : pieces) {
    for (const Job& job : piece.jobs.jobs) {
      if (job.state == "RESIZING") AddEarlierPart(job, edit);
      const UnixTime end = job.end_time.value_or(0);
      if (!IsFinal(job.phase) || end < std::max(piece.range.from, next.kept_since) ||
          end >= piece.range.to || IsListed(*next.queue, job))
        continue;
      const HistoryRecord* known = edit.Find(job.raw_id);
      if (known != nullptr && !Supersedes(job, *known)) continue;
      const bool is_same_job = known != nullptr && !ReusesId(*known, job);
      if (is_same_job ? !known->is_counted : end >= next.counted_since) edit.Count(job);
      HistoryRecord record{job, piece.observed, /*is_counted=*/true};
      if (is_same_job && !known->from_accounting) {
        record.script = known->script;
        record.has_script = known->has_script;
        // Accounting has only the GPUs that are in AccountingStorageTRES.
        if (known->gpus > job.gpus && !known->nodes.empty()) {
          record.gpus = known->gpus;
          record.resources = known->resources;
        }
      }
      edit.Put(record);
    }
    const TimeRange whole{piece.range.from, std::min(piece.range.to, piece.whole_until)};
    if (piece.jobs.skipped.count == 0) next.accounted.Add(whole);
    next.settled.Add({whole.from, std::min(whole.to, piece.settled_until)});
  }
  edit.Finish();
  return next;
}

}  // namespace slurmlens::usage
