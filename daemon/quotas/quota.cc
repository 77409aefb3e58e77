#include "quotas/quota.h"

namespace slurmlens::serve {

Share::Permit& Share::Permit::operator=(Permit&& other) noexcept {
  std::swap(state_, other.state_);
  std::swap(client_, other.client_);
  std::swap(amount_, other.amount_);
  return *this;
}

void Share::Permit::Resize(size_t amount) {
  if (!state_ || amount == amount_) return;
  const MutexLock lock(state_->mutex);
  state_->total += amount - amount_;
  if ((state_->held[client_] += amount - amount_) == 0) state_->held.erase(client_);
  amount_ = amount;
}

Share::Room Share::RoomFor(uint64_t client, Limits limits) const {
  const MutexLock lock(state_->mutex);
  const auto found = state_->held.find(client);
  const size_t held = found == state_->held.end() ? 0 : found->second;
  if (state_->total >= limits.total) return Room::kAllIsTaken;
  if (held >= limits.per_client) return Room::kClientIsFull;
  const bool holds_little = held <= limits.total / 512;
  return holds_little || state_->total < limits.total - limits.total / 8 ? Room::kEnough
                                                                         : Room::kRestIsKept;
}

Share::Permit Share::Take(uint64_t client, size_t amount) {
  Permit permit;
  permit.state_ = state_;
  permit.client_ = client;
  permit.Resize(amount);
  return permit;
}

size_t Share::total() const {
  const MutexLock lock(state_->mutex);
  return state_->total;
}

}  // namespace slurmlens::serve
