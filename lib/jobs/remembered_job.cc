#include "jobs/remembered_job.h"

namespace slurmlens::jobs {
namespace {

std::vector<const HistoryRecord*> RecordsNamed(const HistoryTable& table, const JobId& id) {
  const HistoryTable::Records family = table.WithNumber(id.number);
  if (id.kind == JobId::Kind::kNumber) {
    const HistoryRecord* member = table.WithRawId(id.number);
    if (member != nullptr && member->id.number != id.number) return {member};
    return {family.begin(), family.end()};
  }
  const auto order_of = [](const HistoryRecord* record) { return OrderOf(*record); };
  const HistoryRecord* latest = nullptr;
  for (auto member = std::ranges::lower_bound(family, OrderOf(Job{.id = id}), {}, order_of);
       member != family.end() && (*member)->id.index == id.index; ++member) {
    if ((*member)->id == id && (latest == nullptr || (*member)->time() > latest->time()))
      latest = *member;
  }
  if (latest != nullptr) return {latest};
  for (auto last = family.rbegin(); last != family.rend() && IsRemainder(**last); ++last) {
    if (id.kind == JobId::Kind::kArrayTask && HasTask(**last, id.index)) return {*last};
  }
  return {};
}

}  // namespace

RememberedJob::RememberedJob(const Context& context, const JobId& id, std::span<const Job> queued) {
  const History& history = context.history();
  const std::vector<const HistoryRecord*> named = RecordsNamed(*history.table, id);
  // A requeue moves a record's submit time on, and in accounting a resize does too. Of jobs that
  // had one id, the latest counts.
  std::optional<UnixTime> submitted;
  const Job* latest = queued.empty() ? nullptr : &queued[0];
  const auto note = [&](const Job& job) {
    if (job.restart_count == 0U && !job.from_accounting)
      submitted = std::max(submitted, job.submit_time.get());
    if (queued.empty() && (latest == nullptr || job.submit_time > latest->submit_time))
      latest = &job;
  };
  std::ranges::for_each(queued, note);
  for (const HistoryRecord* record : named) note(*record);
  if (latest == nullptr) return;
  // The last task to start has the array's own id, and may show that a task is of an older array.
  const HistoryRecord* last = history.table->WithRawId(id.number);
  if (last != nullptr && last->id.number != id.number) last = nullptr;
  if (last != nullptr) note(*last);

  // Only accounting's rows tell a newer array from a requeue of that task.
  bool has_all = last == nullptr || !queued.empty() || id.kind != JobId::Kind::kArrayTask ||
                 named[0]->time() >= last->submit_time;
  for (const HistoryRecord* record : named) {
    if (!HaveOneOwner(*record, *latest) || record->time() < submitted) continue;
    if (!IsFinal(record->phase) || !context.SeesInHistory(*record)) {
      has_all = false;
      continue;
    }
    records.push_back(*record);
    lacks_signal |= record->from_accounting && !record->signal && record->cause == Cause::kNone;
  }
  const bool has_members = id == JobId{latest->id.number} &&
                           (IsInArray(*latest) || latest->id.kind == JobId::Kind::kComponent);
  // A gap is filled with the jobs that have ended, so it would not show a task that has no end.
  is_whole =
      has_all && context.visibility.has_all_jobs &&
      (has_members ? submitted >= history.SeenSince()
                   : records.size() == 1 && records[0].end_time >= context.HistoryWholeSince());
}

void ImproveFromHistory(const Context& context, Job& accounted, CompactArena& arena) {
  const HistoryRecord* known = context.history().table->WithRawId(accounted.raw_id);
  if (known == nullptr || known->id != accounted.id || !HaveOneOwner(*known, accounted) ||
      !IsFinal(accounted.phase))
    return;
  if (!IsFinal(known->phase) || known->from_accounting) {
    // It left the queue before its end was seen, so only its files are known.
    if (known->script->stdout_path.empty() ||
        (known->end_time ? known->end_time != accounted.end_time
                         : known->submit_time != accounted.submit_time))
      return;
    accounted.script = known->script;
    accounted.has_script = known->has_script;
  } else if (known->state == accounted.state && known->end_time == accounted.end_time) {
    const CompactOptional<uint32_t> cancelled_by = accounted.extras->cancelled_by;
    accounted = static_cast<const Job&>(*known);
    if (cancelled_by) arena.Edit(accounted.extras).cancelled_by = cancelled_by;
  }
}

}  // namespace slurmlens::jobs
