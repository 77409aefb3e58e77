#pragma once

#include <list>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "base/units.h"

namespace slurmlens::api {

// The orders in which first pages found jobs, for lists that are sorted by values which change.
// When they take too much room, the client that holds the most loses its oldest. Thread-safe.
class RememberedOrders {
 public:
  using Order = std::vector<uint32_t>;  // Raw ids.

  explicit RememberedOrders(size_t max_bytes = 16 * kMiB) : max_bytes_(max_bytes) {}

  // Returns an id that cannot be guessed.
  uint64_t Remember(uint64_t client, Order order);
  // Null if it has been forgotten.
  std::shared_ptr<const Order> Recall(uint64_t id) const;

 private:
  struct Entry {
    // Short orders count as longer, so that there are never many.
    size_t bytes() const { return 16384 + order->size() * sizeof(uint32_t); }

    uint64_t id;
    uint64_t client;
    std::shared_ptr<const Order> order;
  };

  const size_t max_bytes_;
  mutable Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // The oldest first.
};

}  // namespace slurmlens::api
