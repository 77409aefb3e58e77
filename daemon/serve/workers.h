#pragma once

#include <deque>
#include <functional>
#include <set>
#include <thread>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "base/mutex.h"

namespace slurmlens::serve {

// Threads that share their time among clients. The client that has had the least goes next, and
// none may have every thread, so that no client's backlog holds up another. Thread-safe. Tasks that
// have not begun when it is destroyed are dropped.
class Workers {
 public:
  explicit Workers(size_t threads);
  ~Workers();

  void Add(uint64_t client, std::function<void()> task);

 private:
  struct Client {
    std::deque<std::function<void()>> tasks;
    size_t running = 0;
    Duration used = Duration::zero();
  };

  void Work();
  // Puts the client in line if it has a task and may start one, and forgets it if it has none.
  void Place(uint64_t id, const Client& client) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t max_per_client_;
  Mutex mutex_;
  CondVar added_;
  absl::node_hash_map<uint64_t, Client> clients_ ABSL_GUARDED_BY(mutex_);
  std::set<std::pair<Duration, uint64_t>> line_ ABSL_GUARDED_BY(mutex_);
  // What the client that was last served had used. A new one starts from there.
  Duration served_ ABSL_GUARDED_BY(mutex_) = Duration::zero();
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace slurmlens::serve
