#include "serve/pending_calls.h"

namespace slurmlens::serve {
namespace {

constexpr Duration kSweepPeriod = std::chrono::milliseconds(500);

}  // namespace

PendingCalls::PendingCalls(std::function<void(CallPtr)> resume)
    : resume_(std::move(resume)), thread_(&PendingCalls::Work, this) {}

void PendingCalls::Stop() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  changed_.NotifyOne();
  if (thread_.joinable()) thread_.join();
}

void PendingCalls::Add(CallPtr call, uint64_t wakes_before) {
  const MutexLock lock(mutex_);
  const Tick due = wakes_before == wakes_ ? call->call_state.retry_at : Tick::min();
  if (calls_.empty() || due < calls_.begin()->first) changed_.NotifyOne();
  calls_.emplace(due, std::move(call));
}

void PendingCalls::Wake() {
  const MutexLock lock(mutex_);
  ++wakes_;
  woken_ = true;
  changed_.NotifyOne();
}

void PendingCalls::Work() {
  MutexLock lock(mutex_);
  for (Tick next_sweep; !stopping_;) {
    const Tick now = std::chrono::steady_clock::now();
    const bool woken = std::exchange(woken_, false);
    const bool sweeps = now >= next_sweep;
    if (sweeps) next_sweep = now + kSweepPeriod;
    std::vector<CallPtr> due;
    for (auto call = calls_.begin(); call != calls_.end();) {
      if (woken || call->first <= now || (sweeps && call->second->writer->abandoned())) {
        due.push_back(std::move(calls_.extract(call++).mapped()));
      } else if (sweeps) {
        ++call;
      } else {
        break;
      }
    }
    if (due.empty()) {
      changed_.Wait(mutex_,
                    calls_.empty() ? Tick::max() : std::min(next_sweep, calls_.begin()->first));
      continue;
    }
    lock.Unlock();
    for (CallPtr& call : due) resume_(std::move(call));
    lock.Lock();
  }
}

}  // namespace slurmlens::serve
