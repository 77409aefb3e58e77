#pragma once

#include <functional>
#include <list>
#include <thread>

#include <absl/container/flat_hash_map.h>

#include "base/mutex.h"
#include "serve/call.h"

namespace slurmlens::serve {

// Holds the calls that cannot be answered yet, and tries them again on one thread after each
// Wake. Thread-safe. Calls that are left when it is destroyed are dropped.
class PendingCalls {
 public:
  static constexpr size_t kMaxCalls = 20000;
  static constexpr size_t kMaxCallsPerClient = 4096;

  // `attempt` ends the call unless it returns NotYet.
  explicit PendingCalls(std::function<Outcome<>(Call&)> attempt);
  ~PendingCalls();

  // Ends the call with RESOURCE_EXHAUSTED if a limit is reached.
  void Add(Call call);
  // There is a new snapshot or lookup result.
  void Wake();

 private:
  void Work();
  void Release(uint64_t client);

  const std::function<Outcome<>(Call&)> attempt_;
  Mutex mutex_;
  CondVar changed_;
  std::list<Call> added_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<uint64_t, size_t> calls_by_client_ ABSL_GUARDED_BY(mutex_);
  size_t calls_ ABSL_GUARDED_BY(mutex_) = 0;
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace slurmlens::serve
