#include "serve/workers.h"

namespace slurmlens::serve {

Workers::Workers(size_t threads) : max_per_client_(std::max<size_t>(threads - 1, 1)) {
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

void Workers::Place(uint64_t id, const Client& client) {
  if (!client.tasks.empty() && client.running < max_per_client_) line_.emplace(client.used, id);
  if (client.tasks.empty() && client.running == 0) clients_.erase(id);
}

void Workers::Add(uint64_t client, std::function<void()> task) {
  MutexLock lock(mutex_);
  const auto [entry, is_new] = clients_.try_emplace(client);
  if (is_new) entry->second.used = served_;
  entry->second.tasks.push_back(std::move(task));
  Place(client, entry->second);
  if (line_.empty()) return;
  lock.Unlock();
  added_.NotifyOne();
}

void Workers::Work() {
  MutexLock lock(mutex_);
  for (;;) {
    while (!stopping_ && line_.empty()) added_.Wait(mutex_);
    if (stopping_) return;
    const auto [used, id] = line_.extract(line_.begin()).value();
    served_ = std::max(served_, used);
    Client& client = clients_[id];
    std::function<void()> task = std::move(client.tasks.front());
    client.tasks.pop_front();
    ++client.running;
    Place(id, client);
    if (!line_.empty()) added_.NotifyOne();
    lock.Unlock();
    const Tick began = std::chrono::steady_clock::now();
    std::exchange(task, nullptr)();
    const Duration took = std::chrono::steady_clock::now() - began;
    lock.Lock();
    line_.erase({client.used, id});
    client.used += took;
    --client.running;
    Place(id, client);
  }
}

}  // namespace slurmlens::serve
