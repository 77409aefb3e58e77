#pragma once

#include <memory>
#include <utility>

#include "base/mutex.h"

namespace slurmlens {

// The current version of an immutable value. Thread-safe; readers work outside the lock.
template <typename T>
class SharedValue {
 public:
  explicit SharedValue(T value = {}) : value_(std::make_shared<const T>(std::move(value))) {}

  std::shared_ptr<const T> Get() const {
    const MutexLock lock(mutex_);
    return value_;
  }

  void Set(T value) {
    auto other = std::make_shared<const T>(std::move(value));
    const MutexLock lock(mutex_);
    value_.swap(other);  // The old value is destroyed after the lock is released.
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<const T> value_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens
