#pragma once

#include "jobs/resolve.h"

namespace slurmlens::jobs {

// About what the poller keeps for each job.
inline constexpr size_t kBytesOfPolledJob = 256;

// Has a job polled while it is unfinished, if the caller may see what a lookup of it would say.
inline void KeepPolled(const Context& context, const Job& record, const JobId& id,
                       const collect::JobSummary& summary,
                       std::shared_ptr<collect::PolledJob>& polled) {
  if (summary.states == 0 || record.phase == Phase::kUnknown || !context.SeesLookedUp(record) ||
      !collect::CanLookUp(id.number))
    return polled.reset();
  if (!polled) polled = context.services().jobs.Poll(id);
  polled->Report(summary);
}

// Follows one job through snapshots and polls, with at most one round of lookups for each.
class Follower {
 public:
  Follower(const JobId& id, const JobQuery& query) : id_(id), query_(query) {}

  Outcome<ResolvedPtr> Look(const Context& context) {
    // Moving on while a lookup is under way would void it, for ever if snapshots come faster.
    const auto& collected = context.snapshot().health(SourceId::kJobs).collected;
    if (!asking_ && collected) query_.since = std::max(query_.since, collected->tick);
    if (!asking_ && polled_) Require(polled_->changed_at());
    CallState& call_state = context.call_state();
    if (!asking_ && call_state.now.tick >= confirm_at_)
      query_.since = std::max(query_.since, confirm_at_);
    Outcome<ResolvedPtr> resolved = Resolve(context, id_, query_);
    asking_ = resolved.pending();
    if (resolved.ok()) {
      const Resolved& job = **resolved;
      const bool is_runaway = job.IsLost() && job.description.job.cause == Cause::kRunaway;
      // A job that has just left the controller looks like one until accounting has its end.
      confirm_at_ =
          is_runaway ? std::min(confirm_at_, call_state.now.tick + kAccountingLag) : Tick::max();
      is_lost_ = job.IsLost() && (!is_runaway || query_.since >= confirm_at_);
      if (is_runaway && !is_lost_) call_state.RetryBy(confirm_at_);
      KeepPolled(context, job.records[0], id_, job.summary, polled_);
    }
    return resolved;
  }

  // From now on, nothing that was observed before `time` will do.
  void Require(Tick time) { query_.not_before = std::max(query_.not_before, time); }

  // Whether the last look showed that the job's outcome will never be known here.
  bool is_lost() const { return is_lost_; }

  const JobId& id() const { return id_; }

  // Whether it is an error that no later snapshot will mend.
  static bool IsFinalError(const Outcome<ResolvedPtr>& resolved) {
    return resolved.failed() && !absl::IsUnavailable(resolved.error()) &&
           !absl::IsResourceExhausted(resolved.error());
  }

 private:
  JobId id_;
  JobQuery query_;
  Tick confirm_at_ = Tick::max();
  std::shared_ptr<collect::PolledJob> polled_;
  bool asking_ = false;
  bool is_lost_ = false;
};

}  // namespace slurmlens::jobs
