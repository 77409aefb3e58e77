#include "history/change.h"

#include <algorithm>
#include <set>

#include "history/due_events.h"
#include "history/retention.h"

namespace slurmlens::history {
namespace {

// Slurm dates a node's state when it finds the node dead, just before or after it ends its jobs.
constexpr int64_t kSecondsToFindNodeDown = 60;

std::span<const Job> WithNumber(const JobTable& table, uint32_t number) {
  const auto number_of = [](const Job& job) { return job.id.number; };
  return {std::ranges::lower_bound(table.jobs, number, {}, number_of),
          std::ranges::upper_bound(table.jobs, number, {}, number_of)};
}

// `member` is among `listed` or `stored`.
std::string TasksOfArray(const Job& member, std::span<const Job> listed, const Runs& stored) {
  std::vector<TaskRange> ranges;
  std::set<uint32_t> tasks;
  const auto add = [&](const Job& job) {
    if (!HaveOneOwner(job, member)) return;
    if (job.id.kind == JobId::Kind::kArrayTask) tasks.insert(job.id.index);
    for (const TaskRange& range : job.extras->task_ranges) {
      if (std::ranges::none_of(ranges, std::bind_front(Overlap, range))) ranges.push_back(range);
    }
  };
  std::ranges::for_each(listed, add);
  for (const JobRun& run : stored) {
    if (run.submit_time == member.submit_time) add(run);
  }
  add(member);
  std::erase_if(tasks, [&](uint32_t task) { return HasTask(ranges, task); });
  for (const uint32_t task : tasks) ranges.push_back({task, task});
  return FormatTasks(std::move(ranges));
}

}  // namespace

Change::Change(store::Connection& connection, History& history, const Observation& observation)
    : connection_(connection),
      history_(history),
      observation_(observation),
      kept_since_before_(history.kept_since) {
  UpdateKeptSince(history);
}

void Change::EditRuns(uint32_t raw_id, const Edit& edit) {
  CompactArena arena;
  const Runs stored = keeps_runs() ? store::RunsWithRawId(connection_, raw_id, arena) : Runs();
  Runs runs = stored;
  edit(runs, arena);
  Link(runs, observation_, arena);
  for (JobRun& run : runs) {
    FindFailedNode(run, arena);
    if (const SampledUse* sampled = history_.SamplesOf(run);
        sampled != nullptr && !sampled->gpus.empty())
      run.sampled = *sampled;
    run.wants_use = history_.gathers_use && run.has_outcome() && run.has_started() &&
                    !run.nodes.empty() && !run.was_use_read;
    Count(run);
  }
  if (!keeps_runs()) return;
  const std::vector<DueEvent> due =
      TakeDueEvents(runs, std::max(history_.events_since, history_.kept_since));
  for (JobRun& run : runs) {
    const auto before = std::ranges::find(stored, run.row, &JobRun::row);
    added_ += run.row == 0 ? 1 : 0;
    store::SaveRun(connection_, run, run.row == 0 ? nullptr : &*before);
  }
  for (const DueEvent& event : due) {
    const JobRun& run = runs[event.run];
    event.kind == EventKind::kJobSubmitted&& IsInArray(run)
        ? NoteArray(run, *history_.queue)
        : AddEvent({event.time, event.kind, run.row});
  }
}

// Accounting names it from 23.02, and `squeue` never does.
void Change::FindFailedNode(JobRun& run, CompactArena& arena) {
  if (run.state != "NODE_FAIL" || !run.extras->failed_node.empty()) return;
  std::vector<std::string_view> suspects(run.nodes.begin(), run.nodes.end());
  if (suspects.size() > 1) {
    if (!outages_) outages_ = store::ReadOutages(connection_);
    std::erase_if(suspects, [&](std::string_view node) {
      const auto outage = outages_->find(node);
      return outage == outages_->end() || outage->second.kind != EventKind::kNodeDown ||
             std::abs(int64_t{outage->second.since} - run.time) > kSecondsToFindNodeDown;
    });
  }
  if (suspects.size() == 1) arena.Edit(run.extras).failed_node = arena.Copy(suspects[0]);
}

void Change::Count(JobRun& run) {
  if (!run.has_outcome() || std::exchange(run.is_outcome_counted, true)) return;
  if (!counts_) counts_ = *history_.counts;
  counts_->AddRun(run);
  if (run.stage == RunStage::kEnded && !std::exchange(run.is_end_counted, true))
    counts_->AddJob(run);
}

JobRun Change::RunOfArray(const Job& member, const JobTable& listed, CompactArena& arena) {
  const uint32_t number = member.id.number;
  for (const JobRun& run : store::RunsWithRawId(connection_, number, arena)) {
    if (run.stage == RunStage::kArray && run.submit_time == member.submit_time) return run;
  }
  JobRun array{member};
  array.id = {number};
  array.raw_id = number;
  array.task_list = arena.Copy(TasksOfArray(member, WithNumber(listed, number),
                                            store::RunsOfMembers(connection_, number, arena)));
  array.stage = RunStage::kArray;
  array.phase = Phase::kPending;
  array.start_time = array.end_time = {};
  array.time = std::max(member.submit_time.value_or(0), history_.kept_since);
  array.observed = observation_.time;
  array.is_public = observation_.is_public && !member.from_accounting;
  store::SaveRun(connection_, array, nullptr);
  ++added_;
  if (member.submit_time >= std::max(history_.events_since, history_.kept_since) &&
      member.restart_count.value_or(0) == 0)
    AddEvent({array.time, EventKind::kJobSubmitted, array.row});
  return array;
}

void Change::NoteArray(const Job& member, const JobTable& listed) {
  CompactArena arena;
  if (keeps_runs() && known_arrays_.insert(member.id.number).second)
    RunOfArray(member, listed, arena);
}

void Change::Notify(const Job& job, EventKind kind, std::string detail) {
  if (!keeps_runs()) return;
  CompactArena arena;
  std::optional<JobRun> stored;
  if (IsRemainder(job)) {
    stored = RunOfArray(job, *history_.queue, arena);
  } else {
    EditRuns(job.raw_id,
             [&](Runs& runs, CompactArena& own) { MergeQueued(runs, job, observation_, own); });
    for (const JobRun& run : store::RunsWithRawId(connection_, job.raw_id, arena)) {
      if (run.is_open() && run.submit_time == job.submit_time) stored = run;
    }
  }
  if (!stored || (stored->announced & BitOf(kind)) != 0) return;
  JobRun run = *stored;
  run.announced |= BitOf(kind);
  store::SaveRun(connection_, run, &*stored);
  AddEvent({observation_.time, kind, run.row, "", std::move(detail)});
}

void Change::Finish() {
  if (counts_) history_.counts = std::make_shared<FinishedCounts>(*std::move(counts_));
  std::ranges::stable_sort(events_, {}, &store::NewEvent::time);
  if (keeps_runs()) store::AppendEvents(connection_, observation_.time, events_);
  ApplyRetention(connection_, history_, kept_since_before_, added_);
  store::SaveCoverage(connection_, history_);
}

}  // namespace slurmlens::history
