#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include <absl/container/flat_hash_map.h>

#include "serve/call.h"

namespace slurmlens::serve {

// Holds the calls that cannot be answered yet, and tries them again on one thread after each
// Wake. Thread-safe. Calls that are left when it is destroyed are dropped.
class PendingCalls {
 public:
  static constexpr size_t kMaxCalls = 20000;
  static constexpr size_t kMaxCallsPerClient = 4096;

  // `attempt` returns true once it has ended the call.
  explicit PendingCalls(std::function<bool(Call&)> attempt);
  ~PendingCalls();

  // Ends the call with RESOURCE_EXHAUSTED if a limit is reached.
  void Add(Call call);
  // There is a new snapshot or lookup result.
  void Wake();

 private:
  void Work();
  void Release(uint64_t client);

  const std::function<bool(Call&)> attempt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Call> added_;
  absl::flat_hash_map<uint64_t, size_t> calls_by_client_;
  size_t calls_ = 0;
  bool woken_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace slurmlens::serve
