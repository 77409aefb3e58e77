#include "call/remembered_orders.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

namespace slurmlens {
namespace {

constexpr size_t kBytesOfHold = 32 << 10;  // Far more than it takes, so that there are never many.

}  // namespace

uint64_t RememberedOrders::Remember(uint64_t client, Order order) {
  const uint64_t id = absl::HashOf(order);  // Seeded anew in each process.
  const MutexLock lock(mutex_);
  std::shared_ptr<const Order> known = Find(id);
  Add({id, client, known ? std::move(known) : std::make_shared<const Order>(std::move(order))});
  return id;
}

std::shared_ptr<const RememberedOrders::Order> RememberedOrders::Recall(uint64_t client,
                                                                        uint64_t id) {
  const MutexLock lock(mutex_);
  std::shared_ptr<const Order> order = Find(id);
  if (order) Add({id, client, order});
  return order;
}

std::shared_ptr<const RememberedOrders::Order> RememberedOrders::Find(uint64_t id) const {
  const auto found = std::ranges::find(holds_, id, &Hold::id);
  return found == holds_.end() ? nullptr : found->order;
}

void RememberedOrders::Add(Hold hold) {
  const bool is_new = holds_.remove_if([&](const Hold& other) {
    return other.id == hold.id && other.client == hold.client;
  }) == 0;
  holds_.push_back(std::move(hold));
  while (is_new && DropOne()) {
  }
}

bool RememberedOrders::DropOne() {
  size_t total = 0;
  absl::flat_hash_set<uint64_t> counted;
  absl::flat_hash_map<uint64_t, size_t> by_client;
  for (const Hold& hold : holds_) {
    const size_t bytes = hold.order->size() * sizeof(uint64_t);
    total += kBytesOfHold + (counted.insert(hold.id).second ? bytes : 0);
    by_client[hold.client] += kBytesOfHold + bytes;
  }
  if (total <= max_bytes_ || holds_.size() == 1) return false;
  // The newest stays, so that a token works at least once. Of equals, this finds the first.
  holds_.erase(std::max_element(
      holds_.begin(), std::prev(holds_.end()),
      [&](const Hold& a, const Hold& b) { return by_client[a.client] < by_client[b.client]; }));
  return true;
}

}  // namespace slurmlens
