#include "api/resolve.h"

#include <absl/container/flat_hash_set.h>

#include "api/job_detail.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

using collect::Finding;
using collect::Question;
using FindingPtr = std::shared_ptr<const Finding>;

// Callers who poll a job that the snapshot lacks share a finding for this long.
constexpr Duration kFindingLife = std::chrono::seconds(2);

std::span<const Job> RecordsIn(const FindingPtr& finding, const JobId& id) {
  return finding && finding->jobs ? finding->jobs->Find(id) : std::span<const Job>();
}

bool AllFinal(std::span<const Job> records) {
  return !records.empty() && std::ranges::all_of(records, IsFinal, &Job::phase);
}

class Resolver {
 public:
  Resolver(const Context& context, const JobId& id, const Demand& demand)
      : context_(context),
        id_(id),
        demand_(demand),
        since_(std::max(demand.since, demand.not_before)) {}

  absl::StatusOr<Resolved> Run() && {
    RETURN_IF_ERROR(FindRecords());
    if (!context_.visibility.Sees(resolved_.records[0])) return Missing();
    resolved_.description = usage::Describe(id_, resolved_.records);
    const usage::Description& whole = resolved_.description;
    if (!from_accounting_ && whole.is_array && !whole.members.empty() &&
        (demand_.detail || IsFinal(whole.job.phase))) {
      RETURN_IF_ERROR(AddDepartedTasks());
    }
    if (demand_.detail) RETURN_IF_ERROR(AddDetail(context_, id_, demand_, resolved_));
    if (!resolved_.own_records.empty())
      resolved_.description = usage::Describe(id_, resolved_.records);
    return std::move(resolved_);
  }

 private:
  absl::Status FindRecords() {
    ASSIGN_OR_RETURN(const usage::Queue* queue, context_.Jobs());
    const Moment& collected = *context_.snapshot().health(SourceId::kJobs).collected;
    const std::span<const Job> listed = queue->index.Find(id_);
    FindingPtr found = context_.services.jobs.Find({Question::Kind::kQueue, id_.number});
    const Tick useful = std::max({demand_.not_before, collected.tick,
                                  listed.empty() ? demand_.since - kFindingLife : Tick::min()});
    if (found && found->observed.tick >= useful && Take(found)) return absl::OkStatus();
    if (!listed.empty() && collected.tick >= demand_.not_before) {
      resolved_.records = listed;
      resolved_.observed = collected.wall;
      return absl::OkStatus();
    }
    if (const FindingPtr ended = EndedInAccounting(); listed.empty() && ended)
      return TakeAccounted(ended);
    ASSIGN_OR_RETURN(found, Observe(context_, {Question::Kind::kQueue, id_.number}, since_));
    if (Take(found)) return absl::OkStatus();
    if (!found->status.ok()) return LookupFailure(*found);
    ASSIGN_OR_RETURN(found, Accounting());
    return TakeAccounted(found);
  }

  bool Take(const FindingPtr& finding) {
    resolved_.records = RecordsIn(finding, id_);
    if (resolved_.records.empty() || !context_.visibility.SeesLookedUp(resolved_.records[0]))
      return false;
    resolved_.observed = finding->observed.wall;
    resolved_.findings.push_back(finding);
    return true;
  }

  absl::Status TakeAccounted(const FindingPtr& finding) {
    from_accounting_ = true;
    // Accounting lags, and a controller that hides the job has not said that it is over.
    if (!context_.visibility.has_all_jobs() && !AllFinal(RecordsIn(finding, id_))) return Missing();
    if (finding && Take(finding)) return CheckAccountingIsOpen(resolved_.records[0]);
    if (finding && !finding->status.ok()) return LookupFailure(*finding);
    return Missing(finding != nullptr);
  }

  // What has ended and left the controller stays as it is, so such a finding does not age.
  FindingPtr EndedInAccounting() const {
    FindingPtr finding = context_.services.jobs.Find({Question::Kind::kAccounting, id_.number});
    const std::span<const Job> records = RecordsIn(finding, id_);
    if (!AllFinal(records) || finding->observed.tick < demand_.not_before) return nullptr;
    // Accounting has no row for tasks that are not eligible yet. The last to start takes the
    // array's id.
    const bool whole_array = IsInArray(records[0]) && id_ == JobId{records[0].id.number};
    return !whole_array || std::ranges::count(records, id_.number, &Job::raw_id) > 0 ? finding
                                                                                     : nullptr;
  }

  // Null where the site has none.
  absl::StatusOr<FindingPtr> Accounting() const {
    if (!HasAccounting()) return nullptr;
    ASSIGN_OR_RETURN(FindingPtr finding,
                     Observe(context_, {Question::Kind::kAccounting, id_.number}, since_));
    return absl::IsNotFound(finding->status) ? nullptr : finding;
  }

  bool HasAccounting() const {
    const auto& config = context_.snapshot().layout.config;
    return !config || config->has_accounting;
  }

  absl::Status CheckAccountingIsOpen(const Job& job) const {
    if (context_.visibility.knows_accounting_rules() || context_.visibility.Owns(job))
      return absl::OkStatus();
    if (context_.visibility.accounting_rules_untold()) {
      return Unavailable("only accounting knows this job, but {}", kAccountingRulesUntold);
    }
    return Unavailable(
        "it is not known yet whether accounting is private, because `sacctmgr show config` has not "
        "been read; "
        "see the associations source in /v1/status, or start the daemon with --privacy open");
  }

  absl::Status Missing(bool asked_accounting = true) const {
    if (!context_.visibility.has_all_jobs() || !context_.visibility.has_all_accounting()) {
      return absl::PermissionDeniedError(
          "the daemon's account may not see other users' jobs (PrivateData=jobs)");
    }
    // Another user's job gets the same words as one that does not exist.
    if (!context_.visibility.SeesLookedUp({}))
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
  absl::Status AddDepartedTasks() {
    const bool ended = IsFinal(resolved_.description.job.phase);
    FindingPtr finding = ended ? EndedInAccounting() : nullptr;
    const auto end = std::chrono::system_clock::from_time_t(
        resolved_.description.job.end_time.value_or(UINT32_MAX));
    if (!finding || finding->observed.wall <= end + std::chrono::seconds(1)) {
      ASSIGN_OR_RETURN(finding, Accounting());
    }
    const absl::Status failure =
        finding && !finding->status.ok() ? LookupFailure(*finding) : absl::OkStatus();
    if (ended && !failure.ok())
      return Within("the array has ended, but its outcome is not known", failure);
    if (!finding || !failure.ok() || !context_.visibility.has_all_accounting() ||
        !context_.visibility.SeesLookedUp(resolved_.records[0])) {
      resolved_.warnings.push_back(
          {"tasks_unknown", fmt::format("tasks that have left the queue are not counted: {}",
                                        failure.ok() ? "the daemon has no accounting of them"
                                                     : MessageOf(failure))});
      return absl::OkStatus();
    }
    absl::flat_hash_set<uint32_t> raw_ids;
    for (const Job& job : resolved_.records) raw_ids.insert(job.raw_id);
    std::vector<Job> merged(resolved_.records.begin(), resolved_.records.end());
    for (const Job& job : RecordsIn(finding, id_)) {
      // Accounting lags: of the tasks that wait, the controller knows best.
      if (raw_ids.contains(job.raw_id) || (IsRemainder(job) && !IsFinal(job.phase))) continue;
      RETURN_IF_ERROR(CheckAccountingIsOpen(job));
      merged.push_back(job);
    }
    std::ranges::sort(merged, {}, OrderOf);
    resolved_.records = resolved_.own_records = std::move(merged);
    resolved_.findings.push_back(finding);
    return absl::OkStatus();
  }

  const Context& context_;
  const JobId id_;
  const Demand demand_;
  const Tick since_;
  Resolved resolved_;
  bool from_accounting_ = false;
};

}  // namespace

absl::StatusOr<Resolved> Resolve(const Context& context, const JobId& id, const Demand& demand) {
  return Resolver(context, id, demand).Run();
}

absl::StatusOr<FindingPtr> Observe(const Context& context, const Question& question, Tick since) {
  FindingPtr finding = context.services.jobs.Find(question);
  if (finding && finding->observed.tick >= since) return finding;
  RETURN_IF_ERROR(context.services.jobs.Ask(context.caller.client, question));
  return context.progress.NotYet(context.progress.now.tick + std::chrono::seconds(1));
}

absl::Status LookupFailure(const Finding& finding) {
  return Unavailable("the lookup failed: {}", absl::IsDataLoss(finding.status)
                                                  ? "Slurm's output is unreadable"
                                                  : RepairUtf8(MessageOf(finding.status)));
}

absl::Status OverBudget() {
  return absl::ResourceExhaustedError(
      "Slurm could not be asked in time: it is slow, or lookups are over their budget of one "
      "command a second; try again");
}

}  // namespace slurmlens::api
