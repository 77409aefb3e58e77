#include "api/resolve.h"

#include <absl/container/flat_hash_set.h>

#include "api/job_detail.h"
#include "base/utf8.h"
#include "usage/explanation.h"
#include "usage/latest_job.h"

namespace slurmlens::api {
namespace {

using collect::LookupKey;
using collect::LookupResult;
using LookupResultPtr = std::shared_ptr<const LookupResult>;

// Callers who poll a job that the snapshot lacks share a lookup's result for this long.
constexpr Duration kResultLifetime = std::chrono::seconds(2);

std::span<const Job> RecordsIn(const LookupResultPtr& result, const JobId& id) {
  return result && result->jobs ? result->jobs->Find(id) : std::span<const Job>();
}

bool AllFinal(std::span<const Job> records) {
  return !records.empty() && std::ranges::all_of(records, IsFinal, &Job::phase);
}

// For a record of accounting that the controller has said that it does not know.
void MarkIfRunaway(Job& job) {
  if (IsFinal(job.phase) || job.cause != Cause::kNone) return;
  job.phase = Phase::kUnknown;
  job.cause = Cause::kRunaway;
  job.expected_end_time.reset();
}

class Resolver {
 public:
  Resolver(const Context& context, const JobId& id, const JobQuery& query)
      : context_(context),
        id_(id),
        query_(query),
        since_(std::max(query.since, query.not_before)) {}

  Outcome<Resolved> Run() && {
    RETURN_IF_ERROR(FindRecords());
    if (!context_.Sees(resolved_.records[0])) return Missing();
    resolved_.description = usage::Describe(id_, resolved_.records);
    const usage::Description& whole = resolved_.description;
    if (!from_accounting_ && whole.is_array && !whole.members.empty() &&
        (query_.detail || IsFinal(whole.job.phase))) {
      RETURN_IF_ERROR(AddDepartedTasks());
    }
    if (query_.detail) RETURN_IF_ERROR(AddDetail(context_, id_, query_, resolved_));
    if (!resolved_.own_records.empty())
      resolved_.description = usage::Describe(id_, resolved_.records);
    if (resolved_.IsLost()) WarnOfLostJob();
    return std::move(resolved_);
  }

 private:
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
    ASSIGN_OR_RETURN(const usage::Queue* queue, context_.Jobs());
    const Moment& collected = *context_.snapshot().health(SourceId::kJobs).collected;
    const std::span<const Job> listed = queue->index.Find(id_);
    LookupResultPtr found = context_.services.jobs.Find({LookupKey::Kind::kQueue, id_.number});
    const bool can_ask = collect::CanLookUp(id_.number);
    const Tick useful = std::max({query_.not_before, collected.tick,
                                  listed.empty() ? query_.since - kResultLifetime : Tick::min()});
    if (found && found->observed.tick >= useful && Take(found)) return absl::OkStatus();
    if (!listed.empty() && (collected.tick >= query_.not_before || !can_ask)) {
      resolved_.records = listed;
      resolved_.observed = collected.wall;
      return absl::OkStatus();
    }
    if (!can_ask) return Missing();
    // The controller's record is the better one: up to 25.05 `sacct` prints exit code 137 as 9.
    const bool may_be_queued = !listed.empty() || (found && found->observed.tick > collected.tick &&
                                                   !RecordsIn(found, id_).empty());
    queued_ = queue->index.WithNumber(id_.number);
    if (const LookupResultPtr ended = may_be_queued ? nullptr : EndedInAccounting())
      return TakeAccounted(ended);
    ASSIGN_OR_RETURN(found, LookUp(context_, {LookupKey::Kind::kQueue, id_.number}, since_));
    if (Take(found)) return absl::OkStatus();
    if (!found->status.ok()) return LookupFailure(*found);
    if (found->jobs && !found->jobs->WithNumber(id_.number).empty())
      queued_ = found->jobs->WithNumber(id_.number);
    ASSIGN_OR_RETURN(const LookupResultPtr accounted, Accounting());
    return TakeAccounted(accounted);
  }

  bool Take(const LookupResultPtr& result) { return Take(result, RecordsIn(result, id_)); }

  bool Take(const LookupResultPtr& result, std::span<const Job> records) {
    resolved_.records = records;
    if (records.empty() || !context_.SeesLookedUp(records[0])) return false;
    resolved_.observed = result->observed.wall;
    resolved_.results.push_back(result);
    return true;
  }

  std::vector<Job> AccountedIn(const LookupResultPtr& result) const {
    return result && result->jobs ? usage::FindLatest(*result->jobs, id_, queued_)
                                  : std::vector<Job>();
  }

  absl::Status TakeAccounted(const LookupResultPtr& result) {
    from_accounting_ = true;
    std::vector<Job>& records = resolved_.own_records = AccountedIn(result);
    // Accounting lags, and a controller that hides the job has not said that it is over.
    if (!context_.visibility.has_all_jobs && !AllFinal(records)) return Missing();
    std::ranges::for_each(records, MarkIfRunaway);
    if (Take(result, records))
      return Annotate("only accounting knows this job", context_.CheckAccounted(records[0]));
    if (result && !result->status.ok()) return LookupFailure(*result);
    return Missing(result != nullptr);
  }

  // A job that has ended and left the controller no longer changes, so this result does not age.
  LookupResultPtr EndedInAccounting() const {
    LookupResultPtr result =
        context_.services.jobs.Find({LookupKey::Kind::kAccounting, id_.number});
    const std::vector<Job> records = AccountedIn(result);
    if (!AllFinal(records) || result->observed.tick < query_.not_before) return nullptr;
    // Accounting has no row for tasks that are not eligible yet. The last to start takes the
    // array's id.
    const bool whole_array = IsInArray(records[0]) && id_ == JobId{records[0].id.number};
    return !whole_array || std::ranges::count(records, id_.number, &Job::raw_id) > 0 ? result
                                                                                     : nullptr;
  }

  // Null where the site has none.
  Outcome<LookupResultPtr> Accounting() const {
    if (!HasAccounting()) return LookupResultPtr();
    ASSIGN_OR_RETURN(LookupResultPtr result,
                     LookUp(context_, {LookupKey::Kind::kAccounting, id_.number}, since_));
    return absl::IsNotFound(result->status) ? nullptr : result;
  }

  bool HasAccounting() const {
    const auto& config = context_.snapshot().layout.config;
    return !config || config->has_accounting;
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
      resolved_.warnings.push_back(
          {"tasks_unknown", fmt::format("tasks that have left the queue are not counted: {}",
                                        failure.ok() ? "the daemon has no accounting of them"
                                                     : MessageOf(failure))});
      return absl::OkStatus();
    }
    absl::flat_hash_set<uint32_t> raw_ids;
    for (const Job& job : resolved_.records) raw_ids.insert(job.raw_id);
    std::vector<Job> merged(resolved_.records.begin(), resolved_.records.end());
    const auto remainders = std::ranges::partition_point(queued_, std::not_fn(IsRemainder));
    for (Job& job : AccountedIn(result)) {
      // Accounting lags: of the tasks that wait, the controller knows best. `squeue` folds a
      // requeued task back into a remainder.
      const auto lists_it = [&](const Job& remainder) { return HasTask(remainder, job.id.index); };
      if (raw_ids.contains(job.raw_id) ||
          (IsRemainder(job) ? !IsFinal(job.phase)
                            : std::any_of(remainders, queued_.end(), lists_it)))
        continue;
      if (ended) MarkIfRunaway(job);
      RETURN_IF_ERROR(
          Annotate("only accounting knows some of its tasks", context_.CheckAccounted(job)));
      merged.push_back(job);
    }
    std::ranges::sort(merged, {}, OrderOf);
    resolved_.records = resolved_.own_records = std::move(merged);
    resolved_.results.push_back(result);
    return absl::OkStatus();
  }

  const Context& context_;
  const JobId id_;
  const JobQuery query_;
  const Tick since_;
  Resolved resolved_;
  // The controller's records with the id's number, which tell its job from older ones. Valid only
  // while the method that sets it runs.
  std::span<const Job> queued_;
  bool from_accounting_ = false;
};

}  // namespace

Outcome<Resolved> Resolve(const Context& context, const JobId& id, const JobQuery& query) {
  return Resolver(context, id, query).Run();
}

Outcome<LookupResultPtr> LookUp(const Context& context, const LookupKey& key, Tick since) {
  LookupResultPtr result = context.services.jobs.Find(key);
  if (result && result->observed.tick >= since) return result;
  RETURN_IF_ERROR(context.services.jobs.Ask(context.caller.client, key));
  return context.call_state.RetryBy(context.call_state.now.tick + std::chrono::seconds(1));
}

absl::Status LookupFailure(const LookupResult& result) {
  return Unavailable("the lookup failed: {}", absl::IsDataLoss(result.status)
                                                  ? "Slurm's output is unreadable"
                                                  : Printable(MessageOf(result.status)));
}

absl::Status LookupTimedOut() {
  return absl::ResourceExhaustedError(
      "Slurm could not be asked in time: it is slow, or lookups are over their budget of one "
      "command a second; try again");
}

}  // namespace slurmlens::api
