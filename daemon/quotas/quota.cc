#include "quotas/quota.h"

namespace slurmlens::serve {

Quota::Permit& Quota::Permit::operator=(Permit&& other) noexcept {
  std::swap(state_, other.state_);
  std::swap(client_, other.client_);
  std::swap(amount_, other.amount_);
  return *this;
}

void Quota::Permit::Resize(size_t amount) {
  if (!state_ || amount == amount_) return;
  const MutexLock lock(state_->mutex);
  state_->total += amount - amount_;
  if ((state_->held[client_] += amount - amount_) == 0) state_->held.erase(client_);
  amount_ = amount;
}

Quota::Verdict Quota::Check(uint64_t client, Limits limits) const {
  const MutexLock lock(state_->mutex);
  const auto found = state_->held.find(client);
  const size_t held = found == state_->held.end() ? 0 : found->second;
  if (state_->total >= limits.total) return Verdict::kAllIsTaken;
  if (held >= limits.per_client) return Verdict::kClientIsFull;
  const bool holds_little = held <= limits.total / 512;
  return holds_little || state_->total < limits.total - limits.total / 8 ? Verdict::kEnough
                                                                         : Verdict::kRestIsKept;
}

Quota::Permit Quota::Take(uint64_t client, size_t amount) {
  Permit permit;
  permit.state_ = state_;
  permit.client_ = client;
  permit.Resize(amount);
  return permit;
}

size_t Quota::total() const {
  const MutexLock lock(state_->mutex);
  return state_->total;
}

}  // namespace slurmlens::serve
