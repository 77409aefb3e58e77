#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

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
  std::mutex mutex_;
  std::condition_variable added_;
  std::map<uint64_t, std::deque<std::function<void()>>> tasks_;
  std::deque<uint64_t> turns_;
  size_t waiting_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace slurmlens::serve
