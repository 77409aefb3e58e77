#include "serve/waiting_room.h"

namespace slurmlens::serve {

WaitingRoom::WaitingRoom(std::function<bool(Call&)> attempt)
    : attempt_(std::move(attempt)), thread_(&WaitingRoom::Work, this) {}

WaitingRoom::~WaitingRoom() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void WaitingRoom::Add(Call call) {
  std::unique_lock lock(mutex_);
  if (calls_ >= kMaxCalls || calls_by_client_[call.credentials.client] >= kMaxCallsPerClient) {
    lock.unlock();
    return call.outlet->Finish(
        absl::ResourceExhaustedError("too many waits, watches and lookups are open; try again"));
  }
  ++calls_;
  ++calls_by_client_[call.credentials.client];
  call.progress.retry_at = Tick::min();  // There may have been news since it was last tried.
  arrivals_.push_back(std::move(call));
  changed_.notify_one();
}

void WaitingRoom::Wake() {
  const std::lock_guard lock(mutex_);
  has_news_ = true;
  changed_.notify_one();
}

void WaitingRoom::Leave(uint64_t client) {
  const std::lock_guard lock(mutex_);
  --calls_;
  if (--calls_by_client_[client] == 0) calls_by_client_.erase(client);
}

void WaitingRoom::Work() {
  std::list<Call> calls;
  for (Tick next = std::chrono::steady_clock::now();;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, next,
                        [this] { return stopping_ || has_news_ || !arrivals_.empty(); });
    if (stopping_) return;
    const bool news = std::exchange(has_news_, false);
    calls.splice(calls.end(), arrivals_);
    lock.unlock();
    const Tick now = std::chrono::steady_clock::now();
    next = now + std::chrono::seconds(1);  // To notice callers who have gone.
    calls.remove_if([&](Call& call) {
      if ((news || call.progress.retry_at <= now || call.outlet->abandoned()) && attempt_(call)) {
        Leave(call.credentials.client);
        return true;
      }
      next = std::min(next, call.progress.retry_at);
      return false;
    });
  }
}

}  // namespace slurmlens::serve
