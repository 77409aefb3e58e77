#pragma once

#include <deque>
#include <map>

#include "base/mutex.h"
#include "collect/lookups/lookups.h"

namespace slurmlens::collect {

// The latest result of each lookup, within a number of bytes. Thread-safe.
class LookupCache {
 public:
  explicit LookupCache(size_t max_bytes) : max_bytes_(max_bytes) {}

  std::shared_ptr<const LookupResult> Find(const LookupKey& key);
  void Add(std::vector<LookupKey> batch, const std::shared_ptr<const LookupResult>& result);

 private:
  struct Entry {
    std::vector<LookupKey> batch;
    std::weak_ptr<const LookupResult> result;
    size_t bytes = 0;
  };

  const size_t max_bytes_;
  Mutex mutex_;
  std::map<LookupKey, std::shared_ptr<const LookupResult>> results_ ABSL_GUARDED_BY(mutex_);
  std::deque<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace slurmlens::collect
