#pragma once

#include <map>

#include "base/status.h"
#include "quotas/quota.h"
#include "serve/body.h"

namespace slurmlens::serve {

// Each client's share of what its calls use. Thread-safe.
class ClientQuotas {
 public:
  enum class Kind : uint8_t {
    kOpenCalls,
    kWaitingCalls,  // For a worker, a lookup or a job.
    kCallBytes,     // What those keep.
    kUnreadBytes,
    kCachedBytes  // Of filtered or personal replies, in the present snapshot.
  };

  // RESOURCE_EXHAUSTED, with the limit in its message, unless the client may take more.
  absl::Status Check(Kind kind, uint64_t client) const;
  bool HasRoom(Kind kind, uint64_t client) const {
    return VerdictOn(kind, client) == Quota::Verdict::kEnough;
  }
  // Whether it is this client's own limit that is reached.
  bool IsFull(Kind kind, uint64_t client) const {
    return VerdictOn(kind, client) == Quota::Verdict::kClientIsFull;
  }
  Quota::Permit Take(Kind kind, uint64_t client, size_t amount = 1) {
    return quotas_[static_cast<size_t>(kind)].Take(client, amount);
  }

  // The same body, which counts as unread for as long as the result lives.
  BodyPtr CountUnread(uint64_t client, BodyPtr body);
  // The same if the client has room. A body counts once, however many of its calls it answers.
  // With `may_overshoot`, only the limit for all clients holds.
  absl::StatusOr<BodyPtr> AdmitReply(uint64_t client, BodyPtr body, bool may_overshoot = false);

 private:
  struct Counted {
    BodyPtr body;
    Quota::Permit permit;
  };

  Quota::Verdict VerdictOn(Kind kind, uint64_t client) const;

  std::array<Quota, 5> quotas_;
  Mutex mutex_;
  std::map<std::pair<uint64_t, const Body*>, std::weak_ptr<const Body>> admitted_
      ABSL_GUARDED_BY(mutex_);
  size_t sweep_at_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace slurmlens::serve
