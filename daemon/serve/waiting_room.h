#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include <absl/container/flat_hash_map.h>

#include "serve/call.h"

namespace slurmlens::serve {

// Holds the calls that cannot be answered yet, and tries them again on one thread whenever there
// is news. Thread-safe. Calls that are left when it is destroyed are dropped.
class WaitingRoom {
 public:
  static constexpr size_t kMaxCalls = 20000;
  static constexpr size_t kMaxCallsPerClient = 4096;

  // `attempt` returns true once it has ended the call.
  explicit WaitingRoom(std::function<bool(Call&)> attempt);
  ~WaitingRoom();

  // Ends the call with RESOURCE_EXHAUSTED if there is no room.
  void Add(Call call);
  // There is a new snapshot or finding.
  void Wake();

 private:
  void Work();
  void Leave(uint64_t client);

  const std::function<bool(Call&)> attempt_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Call> arrivals_;
  absl::flat_hash_map<uint64_t, size_t> calls_by_client_;
  size_t calls_ = 0;
  bool has_news_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace slurmlens::serve
