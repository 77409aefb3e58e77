#include "jobs/resolve.h"

#include <absl/hash/hash.h>

#include "jobs/remembered_job.h"
#include "jobs/resolved_jobs.h"
#include "jobs/steps.h"
#include "usage/analysis/data_view.h"
#include "usage/descriptions/explanation.h"

namespace slurmlens::jobs {
namespace {

constexpr size_t kLeastRecordsToShare = 16;

void MarkTasksUnknown(Job& array) {
  array.phase = Phase::kUnknown;
  array.cause = Cause::kTasksUnknown;
  array.end_time.reset();
  array.exit_code = array.signal = std::nullopt;
}

const Job* FindBlocked(std::span<const Job> records) {
  const Job* blocked = nullptr;
  for (const Job& job : records) {
    if (job.phase != Phase::kPending) continue;
    if (MeansDependencyFailed(job.reason)) return &job;
    if (job.reason_class == ReasonClass::kLimit || job.reason_class == ReasonClass::kOther)
      blocked = &job;
  }
  return blocked;
}

Warning WarningOfLostJob(const JobId& id, Cause cause) {
  return {cause == Cause::kRunaway ? WarningCode("runaway_job") : WarningCode("job_elsewhere"),
          fmt::format("job {}: {}", ToString(id), usage::Explain(cause))};
}

// A requeue moves a submit time on, so it may not show.
bool WasSubmittedAfter(std::span<const Job> records, UnixTime time) {
  return std::ranges::all_of(records, [&](const Job& job) {
    return job.restart_count.value_or(0) == 0 && job.submit_time > time;
  });
}

Outcome<ResolvedPtr> WorkOut(JobSources& sources) {
  const Context& context = sources.context;
  const JobId& id = sources.id;
  Resolved resolved;
  if (sources.query.at)
    resolved.own_records = FindOlderJob(context, id, *sources.query.at, resolved.own_extras);
  const bool is_older = resolved.has_left_queue = !resolved.own_records.empty();
  resolved.records = resolved.own_records;
  resolved.observed = sources.collected;
  if (!is_older) RETURN_IF_ERROR(FindRecords(sources, resolved));
  if (!context.Sees(resolved.records[0])) return NoSuchJob(context, id);
  if (const std::optional<UnixTime> at = sources.query.at;
      at && WasSubmittedAfter(resolved.records, *at)) {
    return absl::NotFoundError(fmt::format("the history has no job that had the id {} at {}",
                                           ToString(id), FormatUnixTime(*at)));
  }
  usage::Description& whole = resolved.description = usage::Describe(id, resolved.records);

  Tasks tasks = Tasks::kAll;
  const bool has_tasks = whole.is_array && !whole.members.empty();
  if (!resolved.has_left_queue && (has_tasks || LacksWhoCancelled(resolved))) {
    const RememberedJob remembered(context, id, resolved.records, resolved.own_extras);
    if (has_tasks) {
      ASSIGN_OR_RETURN(tasks, AddDepartedTasks(sources, remembered, resolved));
    }
    if (LacksWhoCancelled(resolved)) CopyWhoCancelled(remembered.records, resolved);
  }
  // Accounting would be asked for the steps of the later job.
  if (sources.query.detail && !is_older)
    RETURN_IF_ERROR(AddDetail(context, id, sources.query, resolved));
  if (!resolved.own_records.empty()) whole = usage::Describe(id, resolved.records);

  if (resolved.IsLost()) resolved.warnings.push_back(WarningOfLostJob(id, whole.job.cause));
  if (tasks == Tasks::kSomeUnknown && whole.job.phase == Phase::kSucceeded)
    MarkTasksUnknown(whole.job);
  const auto has_run = [](const Job& job) {
    return job.phase != Phase::kPending && !job.nodes.empty();
  };
  resolved.has_started = IsFinal(whole.job.phase) || std::ranges::any_of(resolved.records, has_run);
  resolved.blocked = FindBlocked(resolved.records);
  resolved.signature = SignatureOf(whole);
  resolved.summary = Summarize(sources.queue, id, resolved.records, resolved.observed);
  return std::make_shared<const Resolved>(std::move(resolved));
}

// Of all that the answer about a whole job may be made from, as far as that decides whether it is
// shared. It is 0 for a task or component.
size_t CountRecords(JobSources& sources) {
  if (sources.id.kind != JobId::Kind::kNumber) return 0;
  const std::span<const Job> listed = sources.listed;
  const size_t queued = listed.size() + sources.QueuedIn(sources.in_controller()).size();
  if (listed.size() == 1 && (!IsInArray(listed[0]) || listed[0].id.number != sources.id.number))
    return queued;
  const size_t known = queued + sources.QueuedIn(sources.InAccounting()).size();
  if (known >= kLeastRecordsToShare) return known;
  return known + CountRememberedMembers(sources.context, sources.id.number, kLeastRecordsToShare);
}

// Without `detail`, the answer about a whole job follows from the snapshot, the lookups and this.
ResolvedJobs::Key SharingKeyOf(JobSources& sources) {
  const auto time_of = [](const LookupResultPtr& result) {
    return result ? result->observed.tick : Tick::min();
  };
  const JobQuery& query = sources.query;
  uint32_t recent = 0;
  for (const Tick observed : {sources.collected.tick, time_of(sources.in_controller()),
                              time_of(sources.InAccounting())}) {
    for (const Tick needed : {sources.since(), query.not_before, query.since - kResultLifetime})
      recent = recent << 1 | (observed >= needed ? 1 : 0);
  }
  return {sources.id.number, sources.context.visibility, recent};
}

}  // namespace

Outcome<ResolvedPtr> Resolve(const Context& context, const JobId& id, const JobQuery& query) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  JobSources sources(context, *queue, id, query);
  const size_t records = query.detail || query.at ? 0 : CountRecords(sources);
  if (records < kLeastRecordsToShare) return WorkOut(sources);

  const auto& known = usage::DataView(*context.data).Memo<ResolvedJobs>();
  const ResolvedJobs::Key key = SharingKeyOf(sources);
  const ResolvedJobs::Inputs inputs = {sources.in_controller(), sources.InAccounting()};
  if (const auto answer = known.Find(context, key, inputs)) {
    context.inputs().caller.Add(answer->caller);
    if (!answer->outcome.pending()) return answer->outcome;
    return AskFor(context, answer->awaited);
  }
  Outcome<ResolvedPtr> outcome = WorkOut(sources);
  // An error may be one of this caller's alone.
  if (!outcome.failed())
    known.Add(key, inputs, {outcome, sources.awaited(), context.inputs().caller},
              std::max(records, outcome.ok() ? (*outcome)->records.size() : 0));
  return outcome;
}

size_t SignatureOf(const usage::Description& description) {
  const Job& job = description.job;
  size_t nodes = 0;
  for (const std::string_view node : job.nodes) nodes = absl::HashOf(nodes, node);
  return absl::HashOf(std::string_view(job.state), job.phase, std::string_view(job.reason), nodes,
                      std::string_view(job.task_list), job.restart_count.value_or(0),
                      job.time_limit_seconds.value_or(0), std::string_view(job.name),
                      description.member_counts);
}

collect::JobSummary Summarize(const usage::Queue& queue, const JobId& id,
                              std::span<const Job> records, Moment observed) {
  const collect::LookupKey key = QueueKeyOf(queue, id);
  return collect::JobSummary::Of(id, records, observed, key, SizeOf(queue, key).alone);
}

}  // namespace slurmlens::jobs
