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
    Outcome<Resolved> resolved = Resolve(context, id_, query_);
    asking_ = resolved.pending();
    return resolved;
  }

  const JobId& id() const { return id_; }

  // Whether it is an error that no later snapshot will mend.
  static bool IsFinalError(const Outcome<Resolved>& resolved) {
    return resolved.failed() && !absl::IsUnavailable(resolved.error()) &&
           !absl::IsResourceExhausted(resolved.error());
  }

 private:
  JobId id_;
  JobQuery query_;
  bool asking_ = false;
};

}  // namespace slurmlens::api
