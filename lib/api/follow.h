#pragma once

#include "api/resolve.h"

namespace slurmlens::api {

// Follows one job from snapshot to snapshot, with at most one round of lookups for each.
class Follower {
 public:
  Follower(const JobId& id, const JobQuery& query) : id_(id), query_(query) {}

  absl::StatusOr<Resolved> Look(const Context& context) {
    // Moving on while a lookup is under way would void it, for ever if snapshots come faster.
    const auto& collected = context.snapshot().health(SourceId::kJobs).collected;
    if (!asking_ && collected) query_.since = std::max(query_.since, collected->tick);
    absl::StatusOr<Resolved> resolved = Resolve(context, id_, query_);
    asking_ = CallState::IsNotYet(resolved.status());
    return resolved;
  }

  const JobId& id() const { return id_; }

  // Whether a later snapshot may bring an answer in place of this error.
  static bool IsTransient(const absl::Status& error) {
    return CallState::IsNotYet(error) || absl::IsUnavailable(error) ||
           absl::IsResourceExhausted(error);
  }

 private:
  JobId id_;
  JobQuery query_;
  bool asking_ = false;
};

}  // namespace slurmlens::api
