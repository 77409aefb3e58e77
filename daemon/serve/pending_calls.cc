#include "serve/pending_calls.h"

namespace slurmlens::serve {

PendingCalls::PendingCalls(std::function<Outcome<>(Call&)> attempt)
    : attempt_(std::move(attempt)), thread_(&PendingCalls::Work, this) {}

PendingCalls::~PendingCalls() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  changed_.NotifyOne();
  thread_.join();
}

void PendingCalls::Add(Call call) {
  MutexLock lock(mutex_);
  if (calls_ >= kMaxCalls || calls_by_client_[call.credentials.client] >= kMaxCallsPerClient) {
    lock.Unlock();
    return call.writer->Finish(
        absl::ResourceExhaustedError("too many waits, watches and lookups are open; try again"));
  }
  ++calls_;
  ++calls_by_client_[call.credentials.client];
  call.call_state.retry_at = Tick::min();  // It may have missed a Wake.
  added_.push_back(std::move(call));
  changed_.NotifyOne();
}

void PendingCalls::Wake() {
  const MutexLock lock(mutex_);
  woken_ = true;
  changed_.NotifyOne();
}

void PendingCalls::Release(uint64_t client) {
  const MutexLock lock(mutex_);
  --calls_;
  if (--calls_by_client_[client] == 0) calls_by_client_.erase(client);
}

void PendingCalls::Work() {
  std::list<Call> calls;
  for (Tick next = std::chrono::steady_clock::now();;) {
    MutexLock lock(mutex_);
    if (!stopping_ && !woken_ && added_.empty()) changed_.Wait(mutex_, next);
    if (stopping_) return;
    const bool woken = std::exchange(woken_, false);
    calls.splice(calls.end(), added_);
    lock.Unlock();
    const Tick now = std::chrono::steady_clock::now();
    next = now + std::chrono::seconds(1);  // To notice callers who have gone.
    calls.remove_if([&](Call& call) {
      if ((woken || call.call_state.retry_at <= now || call.writer->abandoned()) &&
          !attempt_(call).pending()) {
        Release(call.credentials.client);
        return true;
      }
      next = std::min(next, call.call_state.retry_at);
      return false;
    });
  }
}

}  // namespace slurmlens::serve
