#include "api/remembered_orders.h"

#include <map>

#include <absl/hash/hash.h>

namespace slurmlens::api {

uint64_t RememberedOrders::Remember(uint64_t client, Order order) {
  const uint64_t id = absl::HashOf(client, order);  // Seeded anew in each process.
  Entry added{id, client, std::make_shared<const Order>(std::move(order))};
  const MutexLock lock(mutex_);
  entries_.remove_if([id](const Entry& entry) { return entry.id == id; });
  size_t total = added.bytes();
  std::map<uint64_t, size_t> by_client;
  for (const Entry& entry : entries_) {
    total += entry.bytes();
    by_client[entry.client] += entry.bytes();
  }
  while (total > max_bytes_ && !entries_.empty()) {
    const auto largest =
        std::ranges::max_element(by_client, {}, [](const auto& one) { return one.second; });
    const auto oldest = std::ranges::find(entries_, largest->first, &Entry::client);
    total -= oldest->bytes();
    largest->second -= oldest->bytes();
    entries_.erase(oldest);
  }
  entries_.push_back(std::move(added));
  return id;
}

std::shared_ptr<const RememberedOrders::Order> RememberedOrders::Recall(uint64_t id) const {
  const MutexLock lock(mutex_);
  const auto found = std::ranges::find(entries_, id, &Entry::id);
  return found == entries_.end() ? nullptr : found->order;
}

}  // namespace slurmlens::api
