#include "history/job_runs.h"

#include <algorithm>

namespace slurmlens::history {
namespace {

// The next run is submitted when the epilog of the last has run.
constexpr uint64_t kMaxSecondsBetweenRuns = 24 * 3600;

bool MayBeOneJob(const JobRun& known, const Job& job) {
  return known.stage != RunStage::kArray && known.id.number == job.id.number &&
         HaveOneOwner(known, job);
}

// Accounting does not always know the count of restarts.
bool IsRunOfRecord(const JobRun& known, const Job& job) {
  return MayBeOneJob(known, job) && known.submit_time == job.submit_time &&
         (!job.restart_count || job.restart_count == known.number ||
          (known.from_accounting && known.stage != RunStage::kRequeued));
}

// A resize starts a new row in accounting, with that moment for its submit time and its start.
bool MayFollowResize(const Job& row) { return row.start_time && row.submit_time == row.start_time; }

bool IsRunOfRow(const JobRun& known, const Job& row) {
  if (!MayBeOneJob(known, row)) return false;
  if (known.submit_time == row.submit_time) return true;
  return MayFollowResize(row) && known.start_time && known.start_time <= row.start_time &&
         known.name == row.name &&
         (known.end_time ? known.end_time == row.end_time : known.time >= row.start_time);
}

// For how long `before` had held the GPUs that `after` lacks.
uint32_t GpuSecondsOfMore(const Job& before, const Job& after, UnixTime time) {
  const int64_t seconds = std::max<int64_t>(int64_t{time} - before.start_time.value_or(time), 0);
  return std::clamp<int64_t>((int64_t{before.gpus} - after.gpus) * seconds, 0, INT32_MAX);
}

// The row before a resize may come only after the one that follows it.
JobRun* AddPartBeforeResize(Runs& runs, const Job& part, CompactArena& arena) {
  const auto whole = std::ranges::find_if(runs, [&](const JobRun& known) {
    return MayBeOneJob(known, part) && known.from_accounting && MayFollowResize(known) &&
           part.start_time && part.start_time < known.start_time;
  });
  if (whole == runs.end()) return nullptr;
  arena.Edit(whole->extras).released_gpu_seconds +=
      part.extras->released_gpu_seconds + GpuSecondsOfMore(part, *whole, *whole->start_time);
  whole->submit_time = part.submit_time;
  whole->eligible_time = part.eligible_time;
  whole->start_time = part.start_time;
  return &*whole;
}

// Accounting has no command, and often no log files. It has only the GPUs that are in
// AccountingStorageTRES, and perhaps only the part of a run after a resize.
Job WithWhatOnlyControllerKnows(Job row, const JobRun& known) {
  if (!known.script->stdout_path.empty()) {
    row.script = known.script;
    row.has_script = known.has_script;
    if (row.script->batch_node >= std::max<size_t>(row.nodes.size(), 1)) row.nodes = known.nodes;
  }
  if (known.gpus > row.gpus && !known.nodes.empty() && row.extras->released_gpu_seconds == 0) {
    row.gpus = known.gpus;
    row.resources = known.resources;
  }
  if (known.restart_count && (!known.from_accounting || known.restart_count > row.restart_count))
    row.restart_count = known.restart_count;
  if (known.submit_time != row.submit_time) {
    row.submit_time = known.submit_time;
    row.eligible_time = known.eligible_time;
    row.start_time = known.start_time;
  }
  return row;
}

bool Continues(const JobRun& earlier, const JobRun& later) {
  if (!MayBeOneJob(earlier, later) || later.restart_count == 0U) return false;
  if (earlier.is_open()) return later.restart_count.has_value();
  const bool is_soon = later.submit_time <= earlier.time + kMaxSecondsBetweenRuns;
  if (earlier.stage == RunStage::kRequeued) return is_soon || later.restart_count.has_value();
  return is_soon &&
         (later.restart_count || earlier.state == "PREEMPTED" || earlier.state == "NODE_FAIL");
}

void EndWithoutOutcome(JobRun& run, UnixTime time, CompactArena& arena) {
  run.state = arena.Copy(std::string_view("UNKNOWN"));
  run.phase = Phase::kUnknown;
  run.reason = {};
  run.time = std::max(time, run.start_time.value_or(0));
}

}  // namespace

JobRun* MergeQueued(Runs& runs, const Job& job, const Observation& observation,
                    CompactArena& arena) {
  // While a requeued job completes, Slurm has raised its count of restarts and reset its start.
  const bool may_be_reset = HasReleased(job.state) && (job.restart_count > 0U || job.nodes.empty());
  if (job.phase == Phase::kUnknown || may_be_reset) return nullptr;
  const RunStage stage = IsFinal(job.phase)             ? RunStage::kEnded
                         : job.phase == Phase::kPending ? RunStage::kWaiting
                                                        : RunStage::kRunning;
  const auto found =
      std::ranges::find_if(runs, [&](const JobRun& known) { return IsRunOfRecord(known, job); });
  const bool is_new = found == runs.end();
  JobRun& run = is_new ? runs.emplace_back() : *found;
  const bool is_outdated =
      run.stage == RunStage::kRequeued || (run.stage != RunStage::kLost && stage < run.stage) ||
      (run.stage == stage && run.has_outcome() && !run.from_accounting && run.state == job.state &&
       run.end_time == job.end_time && run.exit_code == job.exit_code && run.tasks == job.tasks);
  if (is_outdated) return &run;
  if (run.stage == RunStage::kLost) run.holds_events = false;
  const bool has_moved = is_new || stage != run.stage || job.state != run.state;
  // Accounting has the exact time of a resize.
  const bool has_shrunk = run.stage == RunStage::kRunning && !job.nodes.empty() &&
                          job.nodes.size() < run.nodes.size() && !HasReleased(job.state);
  const uint32_t released =
      run.extras->released_gpu_seconds +
      (has_shrunk ? GpuSecondsOfMore(run, job, job.end_time.value_or(observation.time)) : 0);
  static_cast<Job&>(run) = job;
  if (released > 0) arena.Edit(run.extras).released_gpu_seconds = released;
  run.stage = stage;
  run.was_open |= run.is_open();
  run.is_public = observation.is_public;
  if (has_moved) run.observed = observation.time;
  run.time = stage == RunStage::kRunning ? kStillRunning : kStillWaiting;
  if (stage == RunStage::kWaiting) run.start_time.reset();  // It is an estimate.
  if (stage == RunStage::kEnded) {
    run.time = std::min(job.end_time.value_or(observation.time), kStillWaiting - 1);
    if (!observation.is_news) run.is_end_counted = run.is_outcome_counted = true;
    run.wants_lookup |=
        observation.has_accounting && observation.is_news && (LacksEndCause(run) || released > 0);
  }
  return &run;
}

JobRun* MergeAccounted(Runs& runs, const Job& row, const JobTable& queue,
                       const Observation& observation, UnixTime counted_since,
                       CompactArena& arena) {
  if (row.state == "RESIZING") return AddPartBeforeResize(runs, row, arena);
  auto found =
      std::ranges::find_if(runs, [&](const JobRun& known) { return IsRunOfRow(known, row); });
  // The controller's record is the better one, and is yet to come.
  const bool is_new = found == runs.end();
  const Job* listed = FindListed(queue, row);
  if (listed != nullptr &&
      (is_new ? !IsRemainder(*listed) && listed->submit_time == row.submit_time : found->is_open()))
    return nullptr;
  JobRun& run = is_new ? runs.emplace_back() : *found;
  if (run.has_outcome() && (!run.from_accounting || run.signal || !row.signal)) {
    JobExtras& extras = arena.Edit(run.extras);
    if (!extras.cancelled_by && run.state == row.state)
      extras.cancelled_by = row.extras->cancelled_by;
    if (row.extras->released_gpu_seconds > 0 && row.start_time == run.start_time)
      extras.released_gpu_seconds = row.extras->released_gpu_seconds;
    if (extras.failed_node.empty()) extras.failed_node = row.extras->failed_node;
    return nullptr;
  }
  run.is_outcome_counted |= row.end_time < counted_since && run.observed < counted_since;
  static_cast<Job&>(run) = is_new ? row : WithWhatOnlyControllerKnows(row, run);
  const bool waits_again = listed != nullptr && IsRemainder(*listed) && !IsFinal(listed->phase) &&
                           IsOfArray(row, *listed);
  if (row.state == "REQUEUED" || waits_again) run.stage = RunStage::kRequeued;
  if (run.stage != RunStage::kRequeued) run.stage = RunStage::kEnded;
  run.time = std::min(*row.end_time, kStillWaiting - 1);
  run.observed = observation.time;
  run.is_public = false;
  run.wants_lookup |= LacksEndCause(run);
  return &run;
}

void MarkRequeued(JobRun& run, UnixTime time, const Observation& observation, CompactArena& arena) {
  if (run.stage == RunStage::kRequeued) return;
  run.stage = RunStage::kRequeued;
  if (run.has_outcome()) return;
  EndWithoutOutcome(run, time, arena);
  run.observed = observation.time;
  run.wants_lookup = run.holds_events = observation.has_accounting;
}

void MarkLost(JobRun& run, const Observation& observation, CompactArena& arena) {
  // It is known to have run only until it was last seen.
  if (const auto seconds = RunSeconds(run, std::max(observation.last_reading, run.observed)))
    arena.Edit(run.extras).run_seconds = seconds;
  run.stage = RunStage::kLost;
  EndWithoutOutcome(run, observation.time, arena);
  if (observation.is_news) run.observed = observation.time;
  run.holds_events = observation.has_accounting;
}

void Link(Runs& runs, const Observation& observation, CompactArena& arena) {
  std::ranges::stable_sort(runs, {}, [](const JobRun& run) {
    return std::tuple(run.stage != RunStage::kArray, run.submit_time.value_or(0),
                      run.restart_count.value_or(0));
  });
  for (size_t i = 0; i < runs.size(); ++i) {
    JobRun& run = runs[i];
    run.number = run.restart_count.value_or(0);
    if (i > 0 && Continues(runs[i - 1], run)) {
      JobRun& earlier = runs[i - 1];
      MarkRequeued(earlier, run.submit_time.value_or(observation.time), observation, arena);
      if (run.from_accounting || !run.restart_count)
        run.number = std::max(run.number, earlier.number + 1);
      run.is_end_counted |= earlier.is_end_counted;
      if (run.extras->first_submit_time != earlier.first_submit_time())
        arena.Edit(run.extras).first_submit_time = earlier.first_submit_time();
    } else if (i > 0 && runs[i - 1].is_open()) {
      MarkLost(runs[i - 1], observation, arena);
    }
    if (run.row == 0 && !run.from_accounting && LacksEarlierRun(runs, i))
      run.wants_lookup = run.holds_events = observation.has_accounting;
  }
}

bool FollowsInJob(const Runs& runs, size_t i) {
  return i > 0 && runs[i - 1].stage == RunStage::kRequeued && Continues(runs[i - 1], runs[i]);
}

bool LacksEarlierRun(const Runs& runs, size_t i) {
  return runs[i].number > (FollowsInJob(runs, i) ? runs[i - 1].number + 1 : 0);
}

bool LacksRequeueCause(const Runs& runs, size_t i) {
  return (runs[i].stage == RunStage::kRequeued && !runs[i].has_outcome()) ||
         LacksEarlierRun(runs, i);
}

bool LacksEndCause(const JobRun& run) {
  if (run.state == "CANCELLED") return !run.from_accounting && !run.extras->cancelled_by;
  return run.state == "FAILED" && run.from_accounting && !run.signal && run.exit_code == 0 &&
         run.cause == Cause::kNone;
}

bool IsOfArray(const Job& task, const Job& remainder) {
  return task.id.kind == JobId::Kind::kArrayTask && task.id.number == remainder.id.number &&
         HaveOneOwner(task, remainder) &&
         (remainder.restart_count > 0U || task.submit_time >= remainder.submit_time);
}

const Job* FindListed(const JobTable& queue, const Job& job) {
  const auto own = std::ranges::lower_bound(queue.jobs, KeyOf(job), {}, KeyOf);
  if (own != queue.jobs.end() && KeyOf(*own) == KeyOf(job)) return &*own;
  const uint64_t last_of_number = uint64_t{job.id.number} << 32 | UINT32_MAX;
  for (auto remainder = std::ranges::lower_bound(queue.jobs, last_of_number, {}, OrderOf);
       remainder != queue.jobs.end() && OrderOf(*remainder) == last_of_number; ++remainder) {
    if (remainder->raw_id == job.raw_id ||
        (job.id.kind == JobId::Kind::kArrayTask && !IsFinal(remainder->phase) &&
         HasTask(*remainder, job.id.index)))
      return &*remainder;
  }
  return nullptr;
}

}  // namespace slurmlens::history
