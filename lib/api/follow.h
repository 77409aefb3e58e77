#pragma once

#include "api/resolve.h"

namespace slurmlens::api {

// Follows one job from snapshot to snapshot, with at most one round of lookups for each.
class Follower {
 public:
  Follower(const JobId& id, const Demand& demand) : id_(id), demand_(demand) {}

  absl::StatusOr<Resolved> Look(const Context& context) {
    // Moving on while a lookup is under way would void it, for ever if snapshots come faster.
    const auto& collected = context.snapshot().health(SourceId::kJobs).collected;
    if (!asking_ && collected) demand_.since = std::max(demand_.since, collected->tick);
    absl::StatusOr<Resolved> resolved = Resolve(context, id_, demand_);
    asking_ = Progress::IsNotYet(resolved.status());
    return resolved;
  }

  const JobId& id() const { return id_; }

  // Whether a later snapshot may bring an answer in place of this error.
  static bool MayPass(const absl::Status& error) {
    return Progress::IsNotYet(error) || absl::IsUnavailable(error) ||
           absl::IsResourceExhausted(error);
  }

 private:
  JobId id_;
  Demand demand_;
  bool asking_ = false;
};

}  // namespace slurmlens::api
