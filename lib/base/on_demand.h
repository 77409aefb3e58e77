#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "base/mutex.h"

namespace slurmlens {

// Holds at most one value of each type, made when it is first asked for. Thread-safe.
class OnDemand {
 public:
  // `make` returns a std::unique_ptr<T>, and may ask for other types. Callers that want the same
  // type wait for it. If it throws, the next caller tries again.
  template <typename T, typename Make>
  const T& Get(Make make) {
    Entry& entry = EntryOf(typeid(T));
    const MutexLock lock(entry.mutex);
    if (!entry.value) entry.value = std::shared_ptr<const T>(make());
    return *static_cast<const T*>(entry.value.get());
  }

 private:
  struct Entry {
    Mutex mutex;
    std::shared_ptr<const void> value ABSL_GUARDED_BY(mutex);
  };

  Entry& EntryOf(std::type_index type) {
    const MutexLock lock(mutex_);
    return entries_[type];
  }

  Mutex mutex_;
  std::map<std::type_index, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens
