#include "api/resolve.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include "api/messages/job_detail.h"
#include "api/remembered_job.h"
#include "api/resolved_jobs.h"
#include "usage/analysis/data_view.h"
#include "usage/descriptions/explanation.h"
#include "usage/descriptions/latest_job.h"

namespace slurmlens::api {
namespace {

using collect::LookupKey;
using collect::LookupResult;

// Callers who poll a job that the snapshot lacks share a lookup's result for this long.
constexpr Duration kResultLifetime = std::chrono::seconds(2);

constexpr size_t kLeastRecordsToShare = 16;
// Ids do not wrap so soon.
constexpr Duration kTimeBeforeWrap = std::chrono::hours(24);

std::span<const Job> RecordsIn(const LookupResultPtr& result, const JobId& id) {
  return result && result->jobs ? result->jobs->Find(id) : std::span<const Job>();
}

bool AllFinal(std::span<const Job> records) {
  return !records.empty() && std::ranges::all_of(records, IsFinal, &Job::phase);
}

LookupResultPtr Newer(LookupResultPtr a, LookupResultPtr b) {
  return !a || (b && b->observed.tick > a->observed.tick) ? std::move(b) : std::move(a);
}

// For a record of accounting that the controller has said that it does not know.
void MarkIfRunaway(Job& job) {
  if (IsFinal(job.phase) || job.cause != Cause::kNone) return;
  job.phase = Phase::kUnknown;
  job.cause = Cause::kRunaway;
  job.expected_end_time.reset();
}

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

// Without `detail`, the answer about a whole job follows from the snapshot, key() and inputs().
class Resolver {
 public:
  Resolver(const Context& context, const usage::Queue& queue, const JobId& id,
           const JobQuery& query)
      : context_(context),
        queue_(queue),
        id_(id),
        query_(query),
        since_(std::max(query.since, query.not_before)),
        collected_(*context.snapshot().health(SourceId::kJobs).collected),
        listed_(queue.index.Find(id)),
        queue_key_(QueueKeyOf(queue, id)),
        found_(Find(queue_key_)) {
    if (id.kind == JobId::Kind::kArrayTask)
      found_ = Newer(found_, Find({LookupKey::Kind::kQueue, id.number}));
  }

  // All that the answer about a whole job may be made from. It is 0 for a task or component.
  size_t CountRecords() {
    if (id_.kind != JobId::Kind::kNumber) return 0;
    const size_t queued = listed_.size() + RecordsIn(found_, id_).size() +
                          context_.history().table->WithNumber(id_.number).size();
    if (listed_.size() == 1 && !IsInArray(listed_[0])) return queued;
    return queued + RecordsIn(WholeInAccounting(), id_).size();
  }

  ResolvedJobs::Inputs inputs() { return {found_, WholeInAccounting()}; }

  ResolvedJobs::Key key() {
    uint32_t recent = 0;
    const LookupResultPtr& accounted = WholeInAccounting();
    for (const Tick observed : {collected_.tick, found_ ? found_->observed.tick : Tick::min(),
                                accounted ? accounted->observed.tick : Tick::min()}) {
      for (const Tick needed : {since_, query_.not_before, query_.since - kResultLifetime})
        recent = recent << 1 | (observed >= needed ? 1 : 0);
    }
    return {id_.number, context_.visibility, recent};
  }

  // The lookup for which Run has returned NotYet.
  const LookupKey& awaited() const { return awaited_; }

  // Call it once.
  Outcome<ResolvedPtr> Run() {
    resolved_.history = context_.history().table;
    RETURN_IF_ERROR(FindRecords());
    if (!context_.Sees(resolved_.records[0])) return Missing();
    resolved_.description = usage::Describe(id_, resolved_.records);
    const usage::Description& whole = resolved_.description;
    if (!has_left_queue_ && whole.is_array && !whole.members.empty())
      RETURN_IF_ERROR(AddDepartedTasks());
    if (query_.detail) RETURN_IF_ERROR(AddDetail(context_, id_, query_, resolved_));
    if (!resolved_.own_records.empty())
      resolved_.description = usage::Describe(id_, resolved_.records);
    if (resolved_.IsLost()) WarnOfLostJob();
    if (lacks_tasks_ && whole.job.phase == Phase::kSucceeded)
      MarkTasksUnknown(resolved_.description.job);
    resolved_.has_started = IsFinal(resolved_.description.job.phase) ||
                            std::ranges::any_of(resolved_.records, [](const Job& job) {
                              return job.phase != Phase::kPending && !job.nodes.empty();
                            });
    resolved_.blocked = FindBlocked(resolved_.records);
    resolved_.signature = SignatureOf(resolved_.description);
    resolved_.summary = Summarize(queue_, id_, resolved_.records, resolved_.observed);
    return std::make_shared<const Resolved>(std::move(resolved_));
  }

 private:
  LookupResultPtr Find(const LookupKey& key) const { return context_.services().jobs.Find(key); }

  const LookupResultPtr& WholeInAccounting() {
    if (!accounted_) accounted_ = Find({LookupKey::Kind::kAccounting, id_.number});
    return *accounted_;
  }

  // `result` if it is recent enough. Otherwise it asks for `key`.
  Outcome<LookupResultPtr> Recent(const LookupResultPtr& result, const LookupKey& key) {
    if (result && result->observed.tick >= since_) return result;
    return AskFor(context_, awaited_ = key);
  }

  void WarnOfLostJob() {
    const Cause cause = resolved_.description.job.cause;
    const std::string message = fmt::format("job {}: {}", ToString(id_), usage::Explain(cause));
    if (cause == Cause::kRunaway) {
      resolved_.warnings.push_back({"runaway_job", message});
    } else {
      resolved_.warnings.push_back({"job_elsewhere", message});
    }
  }

  Outcome<> FindRecords() {
    const bool can_ask = collect::CanLookUp(id_.number);
    const Tick useful = std::max({query_.not_before, collected_.tick,
                                  listed_.empty() ? query_.since - kResultLifetime : Tick::min()});
    if (found_ && found_->observed.tick >= useful && Take(found_)) return absl::OkStatus();
    if (!listed_.empty() && (collected_.tick >= query_.not_before || !can_ask)) {
      resolved_.records = listed_;
      resolved_.observed = collected_;
      return absl::OkStatus();
    }
    if (!can_ask) return Missing();
    // The controller's record is the better one: up to 25.05 `sacct` prints exit code 137 as 9.
    const bool may_be_queued =
        !listed_.empty() ||
        (found_ && found_->observed.tick > collected_.tick && !RecordsIn(found_, id_).empty());
    queued_ = queue_.index.WithNumber(id_.number);
    if (!may_be_queued && collected_.tick >= query_.not_before && TakeRemembered(collected_))
      return absl::OkStatus();
    if (const LookupResultPtr ended = may_be_queued ? nullptr : EndedInAccounting())
      return TakeAccounted(ended);
    RETURN_IF_ERROR(Recent(found_, queue_key_).status());
    if (Take(found_)) return absl::OkStatus();
    if (!found_->status.ok()) return LookupFailure(*found_);
    if (found_->jobs && !found_->jobs->WithNumber(id_.number).empty())
      queued_ = found_->jobs->WithNumber(id_.number);
    if (!may_be_queued && TakeRemembered(found_->observed)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const LookupResultPtr accounted, Accounting());
    if (!accounted && TakeRemembered(found_->observed, /*is_all_there_is=*/true))
      return absl::OkStatus();
    return TakeAccounted(accounted);
  }

  // For a job that the controller did not have at `observed`, and so can no longer requeue.
  bool TakeRemembered(Moment observed, bool is_all_there_is = false) {
    RememberedJob job(context_, id_, queued_);
    if (job.records.empty()) return false;
    // An array's outcome needs all of its tasks.
    const bool is_one = job.records.size() == 1 &&
                        (id_ != JobId{job.records[0].id.number} || job.records[0].id == id_) &&
                        (!IsRemainder(job.records[0]) || id_.kind == JobId::Kind::kArrayTask);
    if (is_all_there_is ? !is_one && !(job.is_whole && (listed_.empty() || AllFinal(listed_)))
                        : !job.is_whole || job.lacks_signal)
      return false;
    has_left_queue_ = true;
    resolved_.records = resolved_.own_records = std::move(job.records);
    resolved_.observed = observed;
    return true;
  }

  bool Take(const LookupResultPtr& result) { return Take(result, RecordsIn(result, id_)); }

  bool Take(const LookupResultPtr& result, std::span<const Job> records) {
    resolved_.records = records;
    if (records.empty() || !context_.SeesLookedUp(records[0])) return false;
    resolved_.observed = result->observed;
    resolved_.results.push_back(result);
    return true;
  }

  std::vector<Job> AccountedIn(const LookupResultPtr& result) const {
    return result && result->jobs ? usage::FindLatest(*result->jobs, id_, queued_)
                                  : std::vector<Job>();
  }

  absl::Status TakeAccounted(const LookupResultPtr& result) {
    has_left_queue_ = true;
    std::vector<Job>& records = resolved_.own_records = AccountedIn(result);
    // Accounting lags, and a controller that hides the job has not said that it is over.
    if (!context_.visibility.has_all_jobs && !AllFinal(records)) return Missing();
    for (Job& job : records) {
      MarkIfRunaway(job);
      ImproveFromHistory(context_, job, resolved_.own_extras);
    }
    if (Take(result, records))
      return Annotate("only accounting knows this job", context_.CheckAccounted(records[0]));
    if (result && !result->status.ok()) return LookupFailure(*result);
    return Missing(result != nullptr);
  }

  // A job that has ended and left the controller no longer changes, so this result does not age.
  LookupResultPtr EndedInAccounting() {
    LookupResultPtr result = WholeInAccounting();
    if (id_.kind == JobId::Kind::kArrayTask) {
      if (LookupResultPtr own = Find(TaskKey()); TellsTask(own)) result = Newer(result, own);
    }
    const std::vector<Job> records = AccountedIn(result);
    if (!AllFinal(records) || result->observed.tick < query_.not_before) return nullptr;
    // Accounting has no row for tasks that are not eligible yet. The last to start takes the
    // array's id.
    const bool whole_array = IsInArray(records[0]) && id_ == JobId{records[0].id.number};
    return !whole_array || std::ranges::count(records, id_.number, &Job::raw_id) > 0 ? result
                                                                                     : nullptr;
  }

  LookupKey TaskKey() const { return {LookupKey::Kind::kAccounting, id_.number, id_.index}; }

  // Only the whole array's rows show a task that was cancelled with others before it started, or
  // that the task is of an older job with the same id.
  bool TellsTask(const LookupResultPtr& result) const {
    const std::vector<Job> records = AccountedIn(result);
    return !records.empty() && (!queued_.empty() || !MayBeReused(records[0]));
  }

  // Ids also begin again when the controller loses its state, which empties its queue.
  bool MayBeReused(const Job& accounted) const {
    const UnixTime last = accounted.end_time.value_or(accounted.submit_time.value_or(0));
    const auto is_earlier = [&](const Job& job) { return job.submit_time.value_or(last) < last; };
    return std::chrono::system_clock::from_time_t(last) <=
               context_.call_state().now.wall - kTimeBeforeWrap ||
           std::ranges::none_of(queue_.index.table().jobs, is_earlier);
  }

  // Null where the site has none.
  Outcome<LookupResultPtr> Accounting() {
    if (!HasAccounting()) return LookupResultPtr();
    const LookupResultPtr& whole = WholeInAccounting();
    LookupResultPtr result;
    if (id_.kind == JobId::Kind::kArrayTask && (!whole || whole->observed.tick < since_)) {
      ASSIGN_OR_RETURN(result, Recent(Find(TaskKey()), TaskKey()));
    }
    if (!result || (result->status.ok() && !TellsTask(result))) {
      ASSIGN_OR_RETURN(result, Recent(whole, {LookupKey::Kind::kAccounting, id_.number}));
    }
    return absl::IsNotFound(result->status) ? nullptr : result;
  }

  bool HasAccounting() const {
    const auto& config = context_.snapshot().layout.config;
    return !config || config->accounts_for_jobs;
  }

  absl::Status Missing(bool asked_accounting = true) const {
    if (!context_.visibility.has_all_jobs || !context_.visibility.has_all_accounting) {
      return absl::PermissionDeniedError(
          "the daemon's account may not see other users' jobs (PrivateData=jobs)");
    }
    // Another user's job gets the same words as one that does not exist.
    if (context_.visibility.jobs == Access::kAwaitsSlurmdbd)
      return context_.Check(Access::kAwaitsSlurmdbd, "jobs");
    if (!IsOpen(context_.visibility.looked_up_jobs))
      return absl::NotFoundError(fmt::format("there is no job {} that you may see", ToString(id_)));
    return absl::NotFoundError(
        asked_accounting
            ? fmt::format("neither the controller nor accounting knows job {}", ToString(id_))
            : fmt::format(
                  "Slurm no longer remembers job {}, or never had it: the controller forgets "
                  "finished jobs, and there is no accounting",
                  ToString(id_)));
  }

  // The controller forgets an array's tasks one by one, and one of those may have failed.
  Outcome<> AddDepartedTasks() {
    const bool ended = IsFinal(resolved_.description.job.phase);
    queued_ = resolved_.records;
    const RememberedJob remembered(context_, id_, queued_);
    if ((!ended && !query_.detail) || (remembered.is_whole && !MayHaveLostTasksSinceSnapshot()))
      return Merge(remembered.records, ended);
    LookupResultPtr result = ended ? EndedInAccounting() : nullptr;
    const auto end = std::chrono::system_clock::from_time_t(
        resolved_.description.job.end_time.value_or(UINT32_MAX));
    if (!result || result->observed.wall <= end + std::chrono::seconds(1)) {
      ASSIGN_OR_RETURN(result, Accounting());
    }
    const absl::Status failure =
        result && !result->status.ok() ? LookupFailure(*result) : absl::OkStatus();
    if (ended && !failure.ok())
      return Annotate("the array has ended, but its outcome is not known", failure);
    if (!result || !failure.ok() || !context_.visibility.has_all_accounting ||
        !context_.SeesLookedUp(resolved_.records[0])) {
      lacks_tasks_ = true;
      resolved_.warnings.push_back(
          {"tasks_unknown", fmt::format("tasks that have left the queue may not be counted: {}",
                                        failure.ok() ? "the daemon has no accounting of them"
                                                     : MessageOf(failure))});
      return Merge(remembered.records, ended);
    }
    resolved_.results.push_back(result);
    const std::vector<Job> accounted = AccountedIn(result);
    if (resolved_.description.job.phase == Phase::kSucceeded && !TellsOutcome(accounted) &&
        !HadForgottenJobs(*result))
      return AwaitAccounting(*result, end);
    return Merge(accounted, ended);
  }

  // Ends reach accounting in order. So if it has that of a task which the controller still lists,
  // it has those of the forgotten tasks. A forgotten one without success tells the outcome too.
  bool TellsOutcome(std::span<const Job> accounted) const {
    return std::ranges::any_of(accounted, [&](const Job& job) {
      return std::ranges::binary_search(queued_, KeyOf(job), {}, KeyOf)
                 ? IsFinal(job.phase)
                 : job.phase != Phase::kSucceeded && !IsRemainder(job);
    });
  }

  // Whether accounting is known to have had, by `result`, every job that has left the queue.
  bool HadForgottenJobs(const LookupResult& result) const {
    const auto& config = context_.snapshot().layout.config;
    const History& history = context_.history();
    const int64_t reached = history.accounting_reached;
    if (!config || reached == 0) return false;
    return reached <= ToUnixTime(result.observed.wall) + 1 &&
           reached + config->min_job_age > history.now;
  }

  // It is asked again for as long after the array's end as it usually takes.
  Outcome<> AwaitAccounting(const LookupResult& last, WallTime end) {
    if (last.observed.wall > end + kAccountingLag)
      return Unavailable("the array has ended, but accounting does not have its tasks yet");
    awaited_ = {LookupKey::Kind::kAccounting, id_.number};
    const Tick again = last.observed.tick + std::chrono::seconds(1);
    return context_.IsBefore(again) ? context_.call_state().RetryBy(again)
                                    : AskFor(context_, awaited_);
  }

  // Whether a task may have both ended and been forgotten between the snapshot and a later lookup.
  bool MayHaveLostTasksSinceSnapshot() const {
    const auto& config = context_.snapshot().layout.config;
    const Duration since = resolved_.observed.tick - collected_.tick;
    if (since == Duration::zero()) return false;
    return !config ||
           since + std::chrono::seconds(2) >= std::chrono::seconds(config->min_job_age) ||
           std::ranges::any_of(listed_, [&](const Job& job) {
             return !IsFinal(job.phase) && !IsRemainder(job) &&
                    !std::ranges::binary_search(queued_, KeyOf(job), {}, KeyOf);
           });
  }

  // Adds those of `others` that the controller no longer has.
  absl::Status Merge(std::span<const Job> others, bool ended) {
    absl::flat_hash_set<uint32_t> raw_ids;
    if (!others.empty()) {
      for (const Job& job : queued_) raw_ids.insert(job.raw_id);
    }
    std::vector<Job> merged;
    const auto remainders = std::ranges::partition_point(queued_, std::not_fn(IsRemainder));
    for (Job job : others) {
      // Accounting lags: of the tasks that wait, the controller knows best. `squeue` folds a
      // requeued task back into a remainder.
      const auto lists_it = [&](const Job& remainder) { return HasTask(remainder, job.id.index); };
      if (raw_ids.contains(job.raw_id) ||
          (IsRemainder(job) ? !IsFinal(job.phase)
                            : std::any_of(remainders, queued_.end(), lists_it)))
        continue;
      if (ended) MarkIfRunaway(job);
      if (job.from_accounting) {
        RETURN_IF_ERROR(
            Annotate("only accounting knows some of its tasks", context_.CheckAccounted(job)));
        ImproveFromHistory(context_, job, resolved_.own_extras);
      }
      merged.push_back(job);
    }
    if (merged.empty()) return absl::OkStatus();
    merged.insert(merged.end(), queued_.begin(), queued_.end());
    std::ranges::sort(merged, {}, KeyOf);
    resolved_.records = resolved_.own_records = std::move(merged);
    return absl::OkStatus();
  }

  const Context& context_;
  const usage::Queue& queue_;
  const JobId id_;
  const JobQuery query_;
  const Tick since_;
  const Moment collected_;
  const std::span<const Job> listed_;
  const LookupKey queue_key_;
  LookupResultPtr found_;                     // By the controller.
  std::optional<LookupResultPtr> accounted_;  // Read once it is needed.
  LookupKey awaited_;
  Resolved resolved_;
  // The controller's records with the id's number, which tell its job from older ones. Valid only
  // while the method that sets it runs.
  std::span<const Job> queued_;
  bool has_left_queue_ = false;
  bool lacks_tasks_ = false;
};

}  // namespace

Outcome<ResolvedPtr> Resolve(const Context& context, const JobId& id, const JobQuery& query) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  Resolver resolver(context, *queue, id, query);
  const size_t records = query.detail ? 0 : resolver.CountRecords();
  if (records < kLeastRecordsToShare) return resolver.Run();
  const auto& known = usage::DataView(*context.data).Memo<ResolvedJobs>();
  const ResolvedJobs::Key key = resolver.key();
  if (const auto answer = known.Find(context, key, resolver.inputs())) {
    context.inputs().caller.Add(answer->caller);
    if (!answer->outcome.pending()) return answer->outcome;
    return AskFor(context, answer->awaited);
  }
  Outcome<ResolvedPtr> outcome = resolver.Run();
  // An error may be one of this caller's alone.
  if (!outcome.failed())
    known.Add(key, resolver.inputs(), {outcome, resolver.awaited(), context.inputs().caller},
              records);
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
  const LookupKey key = QueueKeyOf(queue, id);
  return collect::JobSummary::Of(id, records, observed, key, SizeOf(queue, key).alone);
}

}  // namespace slurmlens::api
