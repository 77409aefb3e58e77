#pragma once

#include <list>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "base/units.h"

namespace slurmlens {

// The orders in which first pages found their items, for lists that are ranked by figures which
// change. When they take too much room, the client that holds the most loses the one that it used
// longest ago. Thread-safe.
class RememberedOrders {
 public:
  using Order = std::vector<uint64_t>;  // The items' keys.

  explicit RememberedOrders(size_t max_bytes = 32 * kMiB) : max_bytes_(max_bytes) {}

  // Returns an id that cannot be guessed.
  uint64_t Remember(uint64_t client, Order order);
  // Null if it has been forgotten. Otherwise `client` now holds it too.
  std::shared_ptr<const Order> Recall(uint64_t client, uint64_t id);

 private:
  struct Hold {
    uint64_t id;
    uint64_t client;
    std::shared_ptr<const Order> order;
  };

  std::shared_ptr<const Order> Find(uint64_t id) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Add(Hold hold) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Drops one hold if they take too much room, and returns whether it did.
  bool DropOne() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t max_bytes_;
  Mutex mutex_;
  std::list<Hold> holds_ ABSL_GUARDED_BY(mutex_);  // The one used longest ago comes first.
};

}  // namespace slurmlens
