#pragma once

#include "api/resolve.h"

namespace slurmlens::api {

// Follows one job from snapshot to snapshot, with at most one round of lookups for each.
class Follower {
 public:
  Follower(const JobId& id, const JobQuery& query) : id_(id), query_(query) {}

  Outcome<Resolved> Look(const Context& context) {
    // Moving on while a lookup is under way would void it, for ever if snapshots come faster.
    const auto& collected = context.snapshot().health(SourceId::kJobs).collected;
    if (!asking_ && collected) query_.since = std::max(query_.since, collected->tick);
    CallState& call_state = context.call_state;
    if (!asking_ && call_state.now.tick >= confirm_at_)
      query_.since = std::max(query_.since, confirm_at_);
    Outcome<Resolved> resolved = Resolve(context, id_, query_);
    asking_ = resolved.pending();
    if (resolved.ok()) {
      const bool is_runaway =
          resolved->IsLost() && resolved->description.job.cause == Cause::kRunaway;
      confirm_at_ =
          is_runaway ? std::min(confirm_at_, call_state.now.tick + kAccountingLag) : Tick::max();
      is_lost_ = resolved->IsLost() && (!is_runaway || query_.since >= confirm_at_);
      if (is_runaway && !is_lost_) call_state.RetryBy(confirm_at_);
    }
    return resolved;
  }

  // Whether the last look showed that the job's outcome will never be known here.
  bool is_lost() const { return is_lost_; }

  const JobId& id() const { return id_; }

  // Whether it is an error that no later snapshot will mend.
  static bool IsFinalError(const Outcome<Resolved>& resolved) {
    return resolved.failed() && !absl::IsUnavailable(resolved.error()) &&
           !absl::IsResourceExhausted(resolved.error());
  }

 private:
  // A job that has just left the controller looks like a runaway until accounting has its end.
  static constexpr Duration kAccountingLag = std::chrono::seconds(5);

  JobId id_;
  JobQuery query_;
  Tick confirm_at_ = Tick::max();
  bool asking_ = false;
  bool is_lost_ = false;
};

}  // namespace slurmlens::api
