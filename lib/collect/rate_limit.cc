#include "collect/rate_limit.h"

#include <set>

namespace slurmlens::collect {
namespace {

constexpr Duration kCommandCost = std::chrono::seconds(1);
constexpr int kBurst = 10;
constexpr Duration kRequestLifetime = std::chrono::seconds(3);

}  // namespace

Tick TokenBucket::Reserve(Tick now) {
  refilled_at_ = std::max(refilled_at_, now) + kCommandCost;
  return std::max(now, refilled_at_ - kBurst * kCommandCost);
}

void TokenBucket::Charge(Duration duration) {
  refilled_at_ += std::clamp(10 * duration, kCommandCost, kBurst * kCommandCost) - kCommandCost;
}

absl::Status LookupQueue::Ask(uint64_t client, const LookupKey& key, Tick now) {
  if (const auto known = open_.find({client, key}); known != open_.end()) {
    known->second.asked = now;
    return absl::OkStatus();
  }
  if (open_.size() >= kMaxOpen || clients_[client].open >= kMaxPerClient) {
    return absl::ResourceExhaustedError("too many lookups are waiting; try again");
  }
  Client& state = clients_[client];
  ++state.open;
  state.last_turn = std::max(state.last_turn, turn_) + 1;
  open_[{client, key}] = {state.last_turn, now};
  return absl::OkStatus();
}

template <typename Predicate>
void LookupQueue::DropIf(Predicate predicate) {
  std::erase_if(open_, [&](const auto& entry) {
    if (!predicate(entry.first.second, entry.second)) return false;
    if (--clients_[entry.first.first].open == 0) clients_.erase(entry.first.first);
    return true;
  });
}

bool LookupQueue::HasOpen(Tick now) {
  DropIf([&](const LookupKey&, const Open& open) { return now - open.asked > kRequestLifetime; });
  return !open_.empty();
}

std::vector<LookupKey> LookupQueue::NextBatch(Tick now) {
  if (!HasOpen(now)) return {};
  std::vector<std::pair<uint64_t, LookupKey>> by_turn;
  by_turn.reserve(open_.size());
  for (const auto& [request, open] : open_) by_turn.emplace_back(open.turn, request.second);
  std::sort(by_turn.begin(), by_turn.end());
  turn_ = by_turn[0].first;
  const LookupKey::Kind kind = by_turn[0].second.kind;
  const size_t max =
      kind == LookupKey::Kind::kQueue || kind == LookupKey::Kind::kAccounting ? kMaxBatch : 1;
  std::set<LookupKey> batch;
  for (const auto& [turn, key] : by_turn) {
    if (key.kind == kind && batch.size() < max) batch.insert(key);
  }
  return {batch.begin(), batch.end()};
}

void LookupQueue::Close(const std::vector<LookupKey>& batch) {
  DropIf([&](const LookupKey& key, const Open&) {
    return std::binary_search(batch.begin(), batch.end(), key);
  });
}

}  // namespace slurmlens::collect
