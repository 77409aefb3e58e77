#include "serve/workers.h"

namespace slurmlens::serve {

Workers::Workers(size_t threads, size_t capacity) : capacity_(capacity) {
  while (threads_.size() < threads) threads_.emplace_back(&Workers::Work, this);
}

Workers::~Workers() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  added_.NotifyAll();
  for (std::thread& thread : threads_) thread.join();
}

bool Workers::Add(uint64_t client, std::function<void()> task) {
  {
    const MutexLock lock(mutex_);
    if (waiting_ >= capacity_) return false;
    auto& tasks = tasks_[client];
    if (tasks.empty()) turns_.push_back(client);
    tasks.push_back(std::move(task));
    ++waiting_;
  }
  added_.NotifyOne();
  return true;
}

void Workers::Work() {
  for (;;) {
    MutexLock lock(mutex_);
    while (!stopping_ && waiting_ == 0) added_.Wait(mutex_);
    if (stopping_) return;
    const auto client = tasks_.find(turns_.front());
    turns_.pop_front();
    const std::function<void()> task = std::move(client->second.front());
    client->second.pop_front();
    --waiting_;
    if (client->second.empty()) {
      tasks_.erase(client);
    } else {
      turns_.push_back(client->first);
    }
    lock.Unlock();
    task();
  }
}

}  // namespace slurmlens::serve
