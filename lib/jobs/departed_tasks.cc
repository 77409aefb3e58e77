#include <absl/container/flat_hash_set.h>

#include "jobs/steps.h"

namespace slurmlens::jobs {
namespace {

class DepartedTasks {
 public:
  DepartedTasks(JobSources& sources, Resolved& resolved)
      : sources_(sources),
        context_(sources.context),
        resolved_(resolved),
        queued_(resolved.records),
        has_ended_(IsFinal(resolved.description.job.phase)),
        end_(std::chrono::system_clock::from_time_t(
            resolved.description.job.end_time.value_or(UINT32_MAX))) {}

  Outcome<Tasks> Add(const RememberedJob& remembered) {
    const bool needs_all = has_ended_ || sources_.query.detail;
    if (!needs_all || (remembered.is_whole && !MayHaveLostTasksSinceSnapshot()))
      return Merge(remembered.records);

    LookupResultPtr result = has_ended_ ? sources_.EndedInAccounting(queued_) : nullptr;
    if (!result || result->observed.wall <= end_ + std::chrono::seconds(1)) {
      ASSIGN_OR_RETURN(result, sources_.AskAccounting(queued_));
    }
    if (result && !result->status.ok()) {
      const absl::Status failure = LookupFailure(*result);
      if (has_ended_) return Annotate("the array has ended, but its outcome is not known", failure);
      return MergeWithWarning(remembered, MessageOf(failure));
    }
    if (!result || !context_.visibility.has_all_accounting || !context_.SeesLookedUp(queued_[0]))
      return MergeWithWarning(remembered, "the daemon has no accounting of them");

    resolved_.results.push_back(result);
    const std::vector<Job> accounted = sources_.AccountedIn(result, queued_);
    if (resolved_.description.job.phase == Phase::kSucceeded && !TellsOutcome(accounted) &&
        !HadForgottenJobs(*result))
      return AwaitAccounting(*result);
    return Merge(accounted);
  }

 private:
  absl::StatusOr<Tasks> MergeWithWarning(const RememberedJob& remembered,
                                         const std::string& cause) {
    resolved_.warnings.push_back(
        {"tasks_unknown", "tasks that have left the queue may not be counted: " + cause});
    return Merge(remembered.records, Tasks::kSomeUnknown);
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
  bool HadForgottenJobs(const collect::LookupResult& result) const {
    const auto& config = context_.snapshot().layout.config;
    const History& history = context_.history();
    const int64_t reached = history.accounting_reached;
    if (!config || reached == 0) return false;
    return reached <= ToUnixTime(result.observed.wall) + 1 &&
           reached + config->min_job_age > history.now;
  }

  // It is asked again each second, for as long after the array's end as it usually takes.
  Outcome<> AwaitAccounting(const collect::LookupResult& last) {
    if (last.observed.wall > end_ + kAccountingLag)
      return Unavailable("the array has ended, but accounting does not have its tasks yet");
    const Tick again = last.observed.tick + std::chrono::seconds(1);
    return sources_.Await({sources_.AccountingKey(), again}, again);
  }

  // Whether a task may have both ended and been forgotten between the snapshot and a later lookup.
  bool MayHaveLostTasksSinceSnapshot() const {
    const auto& config = context_.snapshot().layout.config;
    const Duration since = resolved_.observed.tick - sources_.collected.tick;
    if (since == Duration::zero()) return false;
    return !config ||
           since + std::chrono::seconds(2) >= std::chrono::seconds(config->min_job_age) ||
           std::ranges::any_of(sources_.listed, [&](const Job& job) {
             return !IsFinal(job.phase) && !IsRemainder(job) &&
                    !std::ranges::binary_search(queued_, KeyOf(job), {}, KeyOf);
           });
  }

  // Adds those of `others` that the controller no longer has.
  absl::StatusOr<Tasks> Merge(std::span<const Job> others, Tasks tasks = Tasks::kAll) {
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
      if (has_ended_) MarkIfRunaway(job);
      if (job.from_accounting) {
        RETURN_IF_ERROR(
            Annotate("only accounting knows some of its tasks", context_.CheckAccounted(job)));
        ImproveFromHistory(context_, job, resolved_.own_extras);
      }
      merged.push_back(job);
    }
    if (merged.empty()) return tasks;
    merged.insert(merged.end(), queued_.begin(), queued_.end());
    std::ranges::sort(merged, {}, KeyOf);
    resolved_.records = resolved_.own_records = std::move(merged);
    return tasks;
  }

  JobSources& sources_;
  const Context& context_;
  Resolved& resolved_;
  const std::span<const Job> queued_;
  const bool has_ended_;  // As far as those tell.
  const WallTime end_;
};

}  // namespace

Outcome<Tasks> AddDepartedTasks(JobSources& sources, const RememberedJob& remembered,
                                Resolved& resolved) {
  return DepartedTasks(sources, resolved).Add(remembered);
}

}  // namespace slurmlens::jobs
