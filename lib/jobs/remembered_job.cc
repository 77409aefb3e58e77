#include "jobs/remembered_job.h"

#include "call/history_reads.h"
#include "history/job_runs.h"
#include "usage/analysis/data_view.h"

namespace slurmlens::jobs {
namespace {

using store::Runs;

// Ids do not wrap so soon.
constexpr uint32_t kSecondsBeforeWrap = 24 * 3600;

// Slurm gives out the ids above this one next.
struct LastGivenId {
  explicit LastGivenId(usage::DataView data) {
    if (data.queue() == nullptr) return;
    std::pair<UnixTime, uint32_t> last;
    for (const Job& job : data.queue()->index.table().jobs) {
      if (job.restart_count.value_or(0) == 0)
        last = std::max(last, {job.submit_time.value_or(0), job.raw_id});
    }
    raw_id = last.second;
  }

  uint32_t raw_id = 0;
};

// Those with its number for a raw id, and those of the members that it names.
Runs ReadRunsOf(const Context& context, const JobId& id, CompactArena& arena) {
  Runs runs;
  const absl::Status read = ReadHistory(context, [&](store::Connection& connection) {
    runs = id.kind == JobId::Kind::kNumber
               ? store::RunsOfMembers(connection, id.number, arena)
               : store::RunsOfMember(connection, id.number, id.index, arena);
    std::erase_if(runs, [&](const JobRun& run) { return run.raw_id == id.number; });
    std::ranges::copy(store::RunsWithRawId(connection, id.number, arena), std::back_inserter(runs));
  });
  std::erase_if(runs,
                [&](const JobRun& run) { return !read.ok() || run.stage == RunStage::kArray; });
  return runs;
}

Runs ReadRunsWithRawId(const Context& context, uint32_t raw_id, CompactArena& arena) {
  Runs runs;
  ReadHistory(context, [&](store::Connection& connection) {
    runs = store::RunsWithRawId(connection, raw_id, arena);
  }).IgnoreError();
  std::erase_if(runs, [](const JobRun& run) { return run.stage == RunStage::kArray; });
  return runs;
}

// Leaves the last run of each raw id, ascending by KeyOf.
void KeepLast(Runs& runs) {
  std::ranges::sort(runs, std::greater(), [](const JobRun& run) {
    return std::tuple(run.raw_id, run.submit_time.value_or(0), run.number);
  });
  const auto is_repeat = [](const JobRun& a, const JobRun& b) { return a.raw_id == b.raw_id; };
  runs.erase(std::unique(runs.begin(), runs.end(), is_repeat), runs.end());
  std::ranges::sort(runs, {}, [](const JobRun& run) { return KeyOf(run); });
}

// Of runs that KeepLast has left.
std::vector<const JobRun*> RecordsNamed(const Runs& runs, const JobId& id) {
  std::vector<const JobRun*> named;
  const JobRun* remainder = nullptr;
  for (const JobRun& run : runs) {
    if (id.kind == JobId::Kind::kNumber) {
      if (run.id.number != id.number) return {&run};  // It is a member's raw id.
      named.push_back(&run);
    } else if (run.id == id && (named.empty() || run.time > named[0]->time)) {
      named = {&run};
    } else if (id.kind == JobId::Kind::kArrayTask && run.id.number == id.number &&
               HasTask(run, id.index)) {
      remainder = &run;
    }
  }
  if (named.empty() && remainder != nullptr) named = {remainder};
  return named;
}

bool IsQueued(std::span<const Job> queued, const JobRun& run) {
  return std::ranges::binary_search(queued, KeyOf(run), {}, KeyOf) ||
         (!queued.empty() && run.id.kind == JobId::Kind::kArrayTask &&
          HasTask(queued.back(), run.id.index));
}

}  // namespace

RememberedJob::RememberedJob(const Context& context, const JobId& id, std::span<const Job> queued,
                             CompactArena& arena) {
  Runs runs = ReadRunsOf(context, id, arena);
  KeepLast(runs);
  const std::vector<const JobRun*> named = RecordsNamed(runs, id);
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
  for (const JobRun* record : named) note(*record);
  if (latest == nullptr) return;
  // The last task to start has the array's own id, and may show that a task is of an older array.
  const auto last = std::ranges::find_if(runs, [&](const JobRun& run) {
    return run.raw_id == id.number && run.id.number == id.number;
  });
  if (last != runs.end()) note(*last);

  // Only accounting's rows tell a newer array from a requeue of that task.
  bool has_all = last == runs.end() || !queued.empty() || id.kind != JobId::Kind::kArrayTask ||
                 named[0]->time >= last->submit_time;
  for (const JobRun* record : named) {
    if (!HaveOneOwner(*record, *latest) || record->time < submitted) continue;
    if (record->stage != RunStage::kEnded || !context.SeesInHistory(*record)) {
      has_all = has_all && record->stage != RunStage::kEnded && IsQueued(queued, *record);
      continue;
    }
    records.push_back(*record);
    lacks_signal |= record->from_accounting && !record->signal && record->cause == Cause::kNone;
  }
  const bool has_members = id == JobId{latest->id.number} &&
                           (IsInArray(*latest) || latest->id.kind == JobId::Kind::kComponent);
  // A gap is filled with the jobs that have ended, so it would not show a task that has no end.
  is_whole =
      has_all && context.visibility.has_all_jobs && context.HistoryIsCurrent() &&
      context.history().database->damage().ok() &&
      (has_members ? submitted >= context.history().SeenSince()
                   : records.size() == 1 && records[0].end_time >= context.HistoryWholeSince());
}

size_t CountRememberedMembers(const Context& context, uint32_t number, size_t most) {
  size_t count = 0;
  ReadHistory(context, [&](store::Connection& connection) {
    count = store::CountRunsOfMembers(connection, number, most);
  }).IgnoreError();
  return count;
}

bool IsRememberedAsGone(const Context& context, uint32_t raw_id) {
  CompactArena arena;
  Runs runs = ReadRunsWithRawId(context, raw_id, arena);
  KeepLast(runs);
  // A poll can have recorded the end of a job that is younger than the snapshot.
  return !runs.empty() && runs[0].observed <= context.history().now && !runs[0].is_open() &&
         context.SeesInHistory(runs[0]) && !MayJustBeReused(context, raw_id, runs[0].time);
}

bool MayJustBeReused(const Context& context, uint32_t number, UnixTime ended) {
  return uint64_t{ended} + kSecondsBeforeWrap < context.history().now &&
         number > usage::DataView(*context.data).Table<LastGivenId>().raw_id;
}

void ImproveFromHistory(const Context& context, Job& accounted, CompactArena& arena) {
  if (!IsFinal(accounted.phase)) return;
  for (const JobRun& known : ReadRunsWithRawId(context, accounted.raw_id, arena)) {
    if (known.id != accounted.id || !HaveOneOwner(known, accounted) ||
        (known.end_time ? known.end_time != accounted.end_time
                        : known.submit_time != accounted.submit_time))
      continue;
    const JobExtras extras = *accounted.extras;
    if (known.has_outcome() && !known.from_accounting && known.state == accounted.state) {
      accounted = static_cast<const Job&>(known);
      if (extras.cancelled_by) arena.Edit(accounted.extras).cancelled_by = extras.cancelled_by;
    } else if (!known.script->stdout_path.empty() &&
               known.script->batch_node < std::max<size_t>(accounted.nodes.size(), 1)) {
      // It left the queue before its end was seen, so only its files are known.
      accounted.script = known.script;
      accounted.has_script = known.has_script;
    }
  }
}

std::vector<Job> FindOlderJob(const Context& context, const JobId& id, UnixTime time,
                              CompactArena& arena) {
  Runs runs = ReadRunsOf(context, id, arena);
  UnixTime submitted = 0;
  UnixTime latest = 0;
  for (const JobRun& run : runs) {
    latest = std::max(latest, run.first_submit_time());
    const bool is_named = id.kind == JobId::Kind::kNumber || run.id == id || HasTask(run, id.index);
    if (is_named && run.first_submit_time() <= time && context.SeesInHistory(run))
      submitted = std::max(submitted, run.first_submit_time());
  }
  for (const Job& job : context.data->queue->index.Find({id.number})) {
    if (job.restart_count.value_or(0) == 0) latest = std::max(latest, job.submit_time.value_or(0));
  }
  std::erase_if(runs, [&](const JobRun& run) { return run.first_submit_time() != submitted; });
  KeepLast(runs);
  std::vector<Job> records;
  for (const JobRun* run : RecordsNamed(runs, id)) {
    if (latest > run->time && run->stage == RunStage::kEnded && context.SeesInHistory(*run))
      records.push_back(*run);
  }
  return records;
}

bool HasMoreInHistory(const Job& job) {
  return job.restart_count != 0U || IsRemainder(job) || job.state == "NODE_FAIL";
}

RunsOfJob FindRuns(const Context& context, const JobId& id, const Job& job, CompactArena& arena) {
  Runs runs;
  if (IsRemainder(job)) {
    runs = ReadRunsOf(context, id, arena);
    std::erase_if(runs,
                  [&](const JobRun& run) { return run.id != id || !history::IsOfArray(run, job); });
  } else if (HasMoreInHistory(job)) {
    runs = ReadRunsWithRawId(context, job.raw_id, arena);
    std::erase_if(runs, [&](const JobRun& run) {
      return run.id != job.id || !HaveOneOwner(run, job) ||
             (run.submit_time > job.submit_time && job.submit_time != job.start_time);
    });
  }
  // The record may be later than the history. It is as visible as the job is.
  const history::Observation now{context.history().now};
  JobRun* own = IsRemainder(job) ? nullptr : history::MergeQueued(runs, job, now, arena);
  const std::optional<int64_t> own_row = own != nullptr ? std::optional(own->row) : std::nullopt;
  history::Link(runs, now, arena);

  RunsOfJob found;
  if (runs.empty()) return found;
  size_t first = runs.size() - 1;
  while (history::FollowsInJob(runs, first)) --first;
  for (size_t i = first; i < runs.size(); ++i) {
    const bool is_seen = runs[i].row == own_row || context.SeesInHistory(runs[i]);
    found.is_whole = found.is_whole && is_seen && !history::LacksRequeueCause(runs, i);
    if (is_seen && runs[i].has_started()) found.runs.push_back(runs[i]);
  }
  if (runs[first].submit_time) found.first_submit_time = runs[first].first_submit_time();
  return found;
}

}  // namespace slurmlens::jobs
