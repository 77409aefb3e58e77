#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <thread>

#include "base/mutex.h"
#include "serve/call.h"

namespace slurmlens::serve {

// Holds the calls that cannot be answered yet. It gives each back after a Wake, at its `retry_at`,
// or when its caller has gone. Thread-safe. Calls that are left when it is destroyed are dropped.
class PendingCalls {
 public:
  // `resume` must not block.
  explicit PendingCalls(std::function<void(CallPtr)> resume);
  ~PendingCalls() { Stop(); }

  // Read it before a call is tried, and give it to Add.
  uint64_t wakes() const { return wakes_; }
  // A call that has missed a Wake is given back at once.
  void Add(CallPtr call, uint64_t wakes_before);
  // There is a new snapshot or lookup result.
  void Wake();
  // It gives nothing back once this has returned.
  void Stop();

 private:
  void Work();

  const std::function<void(CallPtr)> resume_;
  Mutex mutex_;
  CondVar changed_;
  std::multimap<Tick, CallPtr> calls_ ABSL_GUARDED_BY(mutex_);
  std::atomic<uint64_t> wakes_ = 0;
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace slurmlens::serve
