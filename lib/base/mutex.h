#pragma once

// Locks that clang's -Wthread-safety can check: mark each member ABSL_GUARDED_BY its Mutex.
// libstdc++'s std::mutex has no annotations, and TSan cannot see inside a packaged absl::Mutex.

#include <condition_variable>
#include <mutex>

#include <absl/base/thread_annotations.h>

#include "base/units.h"

namespace slurmlens {

class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { mutex_.lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { mutex_.unlock(); }
  bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) { return mutex_.try_lock(); }

 private:
  friend class MutexLock;
  friend class CondVar;

  std::mutex mutex_;
};

// Holds a Mutex until the end of its scope, except between Unlock and Lock.
class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : lock_(mutex.mutex_) {}
  // Takes over a mutex that TryLock has locked.
  MutexLock(Mutex& mutex, std::adopt_lock_t adopt) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex)
      : lock_(mutex.mutex_, adopt) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() {}

  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { lock_.lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { lock_.unlock(); }

 private:
  std::unique_lock<std::mutex> lock_;
};

// A wait may end early, so call it in a loop. It takes no predicate: clang cannot check a lambda.
class CondVar {
 public:
  void Wait(Mutex& mutex, Tick deadline = Tick::max()) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    if (deadline == Tick::max()) {
      condition_.wait(lock);
    } else {
      condition_.wait_until(lock, deadline);
    }
    lock.release();
  }

  void NotifyOne() { condition_.notify_one(); }
  void NotifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace slurmlens
