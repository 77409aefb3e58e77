#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace slurmlens {

// The current version of an immutable value. Thread-safe; readers work outside the lock.
template <typename T>
class SharedValue {
 public:
  explicit SharedValue(T value = {}) : value_(std::make_shared<const T>(std::move(value))) {}

  std::shared_ptr<const T> Get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  void Set(T value) {
    auto other = std::make_shared<const T>(std::move(value));
    const std::lock_guard lock(mutex_);
    value_.swap(other);  // The old value is destroyed after the lock is released.
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_;
};

}  // namespace slurmlens
