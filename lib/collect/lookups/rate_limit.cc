#include "collect/lookups/rate_limit.h"

#include <set>

namespace slurmlens::collect {
namespace {

constexpr Duration kCommandCost = std::chrono::seconds(1);
constexpr int kBurst = 10;
constexpr int kKeptForLookups = 2;
constexpr Duration kRequestLifetime = std::chrono::seconds(3);

}  // namespace

Tick TokenBucket::Reserve(Tick now) {
  refilled_at_ = std::max(refilled_at_, now) + kCommandCost;
  return std::max(now, refilled_at_ - kBurst * kCommandCost);
}

void TokenBucket::GiveBack() { refilled_at_ -= kCommandCost; }

void TokenBucket::Charge(Duration duration) {
  refilled_at_ += std::clamp(10 * duration, kCommandCost, kBurst * kCommandCost) - kCommandCost;
}

Tick TokenBucket::spare_at() const {
  return refilled_at_ - (kBurst - kKeptForLookups - 1) * kCommandCost;
}

size_t CostOf(Duration duration, size_t records) {
  const auto by_time =
      static_cast<size_t>(std::clamp<int64_t>(10 * duration / kCommandCost, 1, kBurst));
  return std::max(by_time, records / kRecordsPerCommand);
}

size_t LookupQueue::CountOf(uint64_t client) const {
  const auto found = clients_.find(client);
  return found == clients_.end() ? 0 : found->second.open;
}

absl::Status LookupQueue::Ask(uint64_t client, const LookupKey& key, Tick now) {
  if (const auto known = open_.find({client, key}); known != open_.end()) {
    known->second.asked = now;
    return absl::OkStatus();
  }
  const size_t own = CountOf(client);
  if (own >= kMaxPerClient) {
    return absl::ResourceExhaustedError(fmt::format(
        "too many lookups are waiting: one client may have {}; try again", kMaxPerClient));
  }
  if (open_.size() >= kMaxOpen && own > 0) {
    return absl::ResourceExhaustedError(
        fmt::format("too many lookups are waiting: the daemon holds {}; try again", kMaxOpen));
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

bool LookupQueue::HasOnly(LookupKey::Kind kind) const {
  return std::ranges::all_of(open_,
                             [&](const auto& entry) { return entry.first.second.kind == kind; });
}

bool LookupQueue::HasOpen(Tick now) {
  DropIf([&](const LookupKey&, const Open& open) { return now - open.asked > kRequestLifetime; });
  return !open_.empty();
}

std::vector<LookupKey> LookupQueue::NextBatch(Tick now, size_t most) {
  if (!HasOpen(now)) return {};
  std::vector<std::tuple<uint64_t, bool, LookupKey, uint64_t>> by_turn;
  by_turn.reserve(open_.size());
  for (const auto& [request, open] : open_)
    by_turn.emplace_back(open.turn, request.first == last_client_, request.second, request.first);
  std::sort(by_turn.begin(), by_turn.end());
  LookupKey first;
  std::tie(turn_, std::ignore, first, last_client_) = by_turn[0];
  if (first.kind != LookupKey::Kind::kQueue && first.kind != LookupKey::Kind::kAccounting) most = 1;
  std::set<LookupKey> batch;
  for (const auto& entry : by_turn) {
    const auto& key = std::get<LookupKey>(entry);
    if (key.kind == first.kind && batch.size() < most) batch.insert(key);
  }
  return {batch.begin(), batch.end()};
}

void LookupQueue::Close(const std::vector<LookupKey>& batch) {
  DropIf([&](const LookupKey& key, const Open&) {
    return std::binary_search(batch.begin(), batch.end(), key);
  });
}

}  // namespace slurmlens::collect
