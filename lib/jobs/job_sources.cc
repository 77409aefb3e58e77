#include "jobs/job_sources.h"

#include "usage/descriptions/latest_job.h"

namespace slurmlens::jobs {
namespace {

using collect::LookupKey;

// Ids do not wrap so soon.
constexpr Duration kTimeBeforeWrap = std::chrono::hours(24);

LookupResultPtr Newer(LookupResultPtr a, LookupResultPtr b) {
  return !a || (b && b->observed.tick > a->observed.tick) ? std::move(b) : std::move(a);
}

}  // namespace

JobSources::JobSources(const Context& context, const usage::Queue& queue, const JobId& id,
                       const JobQuery& query)
    : context(context),
      queue(queue),
      id(id),
      query(query),
      collected(*context.snapshot().health(SourceId::kJobs).collected),
      listed(queue.index.Find(id)),
      queue_key_(QueueKeyOf(queue, id)),
      in_controller_(Find(queue_key_)) {
  if (id.kind == JobId::Kind::kArrayTask)
    in_controller_ = Newer(in_controller_, Find({LookupKey::Kind::kQueue, id.number}));
}

const LookupResultPtr& JobSources::InAccounting() {
  if (!in_accounting_) in_accounting_ = Find(AccountingKey());
  return *in_accounting_;
}

Outcome<LookupResultPtr> JobSources::AskController() { return Recent(in_controller_, queue_key_); }

Outcome<LookupResultPtr> JobSources::AskAccounting(std::span<const Job> known) {
  const auto& config = context.snapshot().layout.config;
  if (config && !config->accounts_for_jobs) return LookupResultPtr();
  const LookupResultPtr& whole = InAccounting();
  LookupResultPtr result;
  if (id.kind == JobId::Kind::kArrayTask && (!whole || whole->observed.tick < since())) {
    ASSIGN_OR_RETURN(result, Recent(Find(TaskKey()), TaskKey()));
  }
  if (!result || (result->status.ok() && !TellsTask(result, known))) {
    ASSIGN_OR_RETURN(result, Recent(whole, AccountingKey()));
  }
  return absl::IsNotFound(result->status) ? nullptr : result;
}

LookupResultPtr JobSources::EndedInAccounting(std::span<const Job> known) {
  LookupResultPtr result = InAccounting();
  if (id.kind == JobId::Kind::kArrayTask) {
    if (LookupResultPtr own = Find(TaskKey()); TellsTask(own, known)) result = Newer(result, own);
  }
  const std::vector<Job> records = AccountedIn(result, known);
  if (!AllFinal(records) || result->observed.tick < query.not_before) return nullptr;
  // Accounting has no row for tasks that are not eligible yet. The last to start takes the array's
  // id.
  const bool whole_array = IsInArray(records[0]) && id == JobId{records[0].id.number};
  const bool has_last_task = std::ranges::count(records, id.number, &Job::raw_id) > 0;
  return !whole_array || has_last_task ? result : nullptr;
}

std::span<const Job> JobSources::QueuedIn(const LookupResultPtr& result) const {
  return result && result->jobs ? result->jobs->Find(id) : std::span<const Job>();
}

std::vector<Job> JobSources::AccountedIn(const LookupResultPtr& result,
                                         std::span<const Job> known) const {
  return result && result->jobs ? usage::FindLatest(*result->jobs, id, known) : std::vector<Job>();
}

Outcome<> JobSources::Await(const LookupRequest& request, Tick earliest) {
  awaited_ = request;
  return context.IsBefore(earliest) ? context.call_state().RetryBy(earliest)
                                    : AskFor(context, request);
}

LookupResultPtr JobSources::Find(const LookupKey& key) const {
  return context.services().jobs.Find(key);
}

Outcome<LookupResultPtr> JobSources::Recent(const LookupResultPtr& result, const LookupKey& key) {
  if (result && result->observed.tick >= since()) return result;
  return Await({key, since()});
}

LookupKey JobSources::TaskKey() const {
  return {LookupKey::Kind::kAccounting, id.number, id.index};
}

// Only the whole array's rows show a task that was cancelled with others before it started, or that
// the task is of an older job with the same id.
bool JobSources::TellsTask(const LookupResultPtr& result, std::span<const Job> known) const {
  const std::vector<Job> records = AccountedIn(result, known);
  return !records.empty() && (!known.empty() || !MayBeReused(records[0]));
}

// Ids also begin again when the controller loses its state, which empties its queue.
bool JobSources::MayBeReused(const Job& accounted) const {
  const UnixTime last = accounted.end_time.value_or(accounted.submit_time.value_or(0));
  const auto is_earlier = [&](const Job& job) { return job.submit_time.value_or(last) < last; };
  return std::chrono::system_clock::from_time_t(last) <=
             context.call_state().now.wall - kTimeBeforeWrap ||
         std::ranges::none_of(queue.index.table().jobs, is_earlier);
}

bool AllFinal(std::span<const Job> records) {
  return !records.empty() && std::ranges::all_of(records, IsFinal, &Job::phase);
}

void MarkIfRunaway(Job& job) {
  if (IsFinal(job.phase) || job.cause != Cause::kNone) return;
  job.phase = Phase::kUnknown;
  job.cause = Cause::kRunaway;
  job.expected_end_time.reset();
}

}  // namespace slurmlens::jobs
