#pragma once

// gRPC allocates about 20 kB for each call before the daemon can refuse it, so a flood of calls
// raises memory and the latency of others.

#include <absl/container/flat_hash_map.h>
#include <grpc/grpc.h>

#include "base/mutex.h"
#include "grpc/reactor.h"

namespace slurmlens::rpc {

// The calls that gRPC has not finished with. A caller who never reads would keep theirs, and their
// replies, for ever. Thread-safe.
class OpenCalls {
 public:
  static constexpr Duration kStallTime = std::chrono::seconds(30);

  // The lock orders this after the last Remove, which ran on one of gRPC's threads.
  ~OpenCalls() { const MutexLock lock(mutex_); }

  void Add(const Reactor* reactor, grpc_call* call) {
    const MutexLock lock(mutex_);
    calls_[reactor] = call;
  }

  void Remove(const Reactor* reactor) {
    const MutexLock lock(mutex_);
    calls_.erase(reactor);
  }

  void CancelStalled(Tick now) {
    std::vector<grpc_call*> stalled;
    MutexLock lock(mutex_);
    for (const auto& [reactor, call] : calls_) {
      if (reactor->writing_since() < now - kStallTime) grpc_call_ref(stalled.emplace_back(call));
    }
    lock.Unlock();  // Cancelling can end a call at once, which removes it.
    for (grpc_call* call : stalled) {
      grpc_call_cancel_with_status(call, GRPC_STATUS_RESOURCE_EXHAUSTED, "the reader is too slow",
                                   nullptr);
      grpc_call_unref(call);
    }
  }

 private:
  Mutex mutex_;
  absl::flat_hash_map<const Reactor*, grpc_call*> calls_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::rpc
