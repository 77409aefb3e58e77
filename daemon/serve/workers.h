#pragma once

#include <deque>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "base/mutex.h"

namespace slurmlens::serve {

// Threads that take tasks from each client in turn, so that no client's backlog holds up another.
// Thread-safe. Tasks that have not begun when it is destroyed are dropped.
class Workers {
 public:
  Workers(size_t threads, size_t capacity);
  ~Workers();

  // False if `capacity` tasks are waiting.
  bool Add(uint64_t client, std::function<void()> task);

 private:
  void Work();

  const size_t capacity_;
  Mutex mutex_;
  CondVar added_;
  std::map<uint64_t, std::deque<std::function<void()>>> tasks_ ABSL_GUARDED_BY(mutex_);
  std::deque<uint64_t> turns_ ABSL_GUARDED_BY(mutex_);
  size_t waiting_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

}  // namespace slurmlens::serve
