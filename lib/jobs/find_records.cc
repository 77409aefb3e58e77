#include "jobs/remembered_job.h"
#include "jobs/steps.h"

namespace slurmlens::jobs {
namespace {

// Each Take function puts the records into the answer and returns true, or finds that they will not
// do.
class RecordFinder {
 public:
  RecordFinder(JobSources& sources, Resolved& resolved)
      : sources_(sources), context_(sources.context), id_(sources.id), resolved_(resolved) {}

  Outcome<> Run() {
    if (TakeLaterLookup() || TakeSnapshot()) return absl::OkStatus();
    if (!collect::CanLookUp(id_.number)) return NoSuchJob(context_, id_);

    known_ = sources_.queue.index.WithNumber(id_.number);
    if (!WasLastSeenQueued()) {
      if (IsSnapshotRecent() && TakeHistory(sources_.collected, /*is_confirmed=*/false))
        return absl::OkStatus();
      if (const LookupResultPtr ended = sources_.EndedInAccounting(known_))
        return UseAccounting(ended);
    }

    ASSIGN_OR_RETURN(const LookupResultPtr queued, sources_.AskController());
    if (TakeLookup(queued, sources_.QueuedIn(queued))) return absl::OkStatus();
    if (!queued->status.ok()) return LookupFailure(*queued);
    return FindDeparted(*queued);
  }

 private:
  // For a job that the controller has just said that it lacks.
  Outcome<> FindDeparted(const collect::LookupResult& queued) {
    if (queued.jobs && !queued.jobs->WithNumber(id_.number).empty())
      known_ = queued.jobs->WithNumber(id_.number);
    // The history is as old as the snapshot, and lacks a later end.
    if (!WasLastSeenQueued() && TakeHistory(queued.observed, /*is_confirmed=*/true))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const LookupResultPtr accounted, sources_.AskAccounting(known_));
    if (!accounted && TakeHistoryForLackOfAccounting(queued.observed)) return absl::OkStatus();
    return UseAccounting(accounted);
  }

  bool IsSnapshotRecent() const { return sources_.collected.tick >= sources_.query.not_before; }

  bool WasLastSeenQueued() const {
    const LookupResultPtr& lookup = sources_.in_controller();
    return !sources_.listed.empty() ||
           (!sources_.QueuedIn(lookup).empty() && lookup->observed.tick > sources_.collected.tick);
  }

  bool TakeLaterLookup() {
    const JobQuery& query = sources_.query;
    const Tick oldest =
        std::max({query.not_before, sources_.collected.tick,
                  sources_.listed.empty() ? query.since - kResultLifetime : Tick::min()});
    const LookupResultPtr& lookup = sources_.in_controller();
    return lookup && lookup->observed.tick >= oldest &&
           TakeLookup(lookup, sources_.QueuedIn(lookup));
  }

  bool TakeSnapshot() {
    if (sources_.listed.empty() || (!IsSnapshotRecent() && collect::CanLookUp(id_.number)))
      return false;
    resolved_.records = sources_.listed;
    resolved_.observed = sources_.collected;
    return true;
  }

  bool TakeLookup(const LookupResultPtr& result, std::span<const Job> records) {
    if (records.empty() || !context_.SeesLookedUp(records[0])) return false;
    resolved_.records = records;
    resolved_.observed = result->observed;
    resolved_.results.push_back(result);
    return true;
  }

  // These are for a job that the controller lacked at `observed`, and so can no longer requeue.
  bool TakeHistory(Moment observed, bool is_confirmed) {
    RememberedJob job(context_, id_, known_, resolved_.own_extras);
    // A poll can have recorded the end of a job that is younger than the snapshot.
    const auto is_sure = [&](const Job& record) {
      return is_confirmed || (record.end_time <= context_.history().now &&
                              !MayJustBeReused(context_, id_.number, record.end_time.value_or(0)));
    };
    return job.is_whole && !job.lacks_signal && std::ranges::all_of(job.records, is_sure) &&
           TakeRemembered(std::move(job), observed);
  }

  // One record is better than no answer, but an array's outcome needs all of its tasks.
  bool TakeHistoryForLackOfAccounting(Moment observed) {
    RememberedJob job(context_, id_, known_, resolved_.own_extras);
    const bool is_one = job.records.size() == 1 &&
                        (id_ != JobId{job.records[0].id.number} || job.records[0].id == id_) &&
                        (!IsRemainder(job.records[0]) || id_.kind == JobId::Kind::kArrayTask);
    const bool has_all = job.is_whole && (sources_.listed.empty() || AllFinal(sources_.listed));
    return (is_one || has_all) && TakeRemembered(std::move(job), observed);
  }

  bool TakeRemembered(RememberedJob job, Moment observed) {
    if (job.records.empty()) return false;
    resolved_.has_left_queue = true;
    resolved_.records = resolved_.own_records = std::move(job.records);
    resolved_.observed = observed;
    return true;
  }

  // The last resort. `result` is null where there is no accounting.
  absl::Status UseAccounting(const LookupResultPtr& result) {
    resolved_.has_left_queue = true;
    std::vector<Job>& records = resolved_.own_records = sources_.AccountedIn(result, known_);
    // Accounting lags, and a controller that hides the job has not said that it is over.
    if (!context_.visibility.has_all_jobs && !AllFinal(records)) return NoSuchJob(context_, id_);
    for (Job& job : records) {
      MarkIfRunaway(job);
      ImproveFromHistory(context_, job, resolved_.own_extras);
    }
    if (TakeLookup(result, records))
      return Annotate("only accounting knows this job", context_.CheckAccounted(records[0]));
    if (result && !result->status.ok()) return LookupFailure(*result);
    return NoSuchJob(context_, id_, result != nullptr);
  }

  JobSources& sources_;
  const Context& context_;
  const JobId id_;
  Resolved& resolved_;
  std::span<const Job> known_;  // As in JobSources.
};

}  // namespace

Outcome<> FindRecords(JobSources& sources, Resolved& resolved) {
  return RecordFinder(sources, resolved).Run();
}

absl::Status NoSuchJob(const Context& context, const JobId& id, bool asked_accounting) {
  if (!context.visibility.has_all_jobs || !context.visibility.has_all_accounting) {
    return absl::PermissionDeniedError(
        "the daemon's account may not see other users' jobs (PrivateData=jobs)");
  }
  // Another user's job gets the same words as one that does not exist.
  if (context.visibility.jobs == Access::kAwaitsSlurmdbd)
    return context.Check(Access::kAwaitsSlurmdbd, "jobs");
  if (!IsOpen(context.visibility.looked_up_jobs))
    return absl::NotFoundError(fmt::format("there is no job {} that you may see", ToString(id)));
  return absl::NotFoundError(
      asked_accounting
          ? fmt::format("neither the controller nor accounting knows job {}", ToString(id))
          : fmt::format("Slurm no longer remembers job {}, or never had it: the controller forgets "
                        "finished jobs, and there is no accounting",
                        ToString(id)));
}

}  // namespace slurmlens::jobs
