#pragma once

#include "base/mutex.h"
#include "collect/lookups/rate_limit.h"
#include "system/clock.h"

namespace slurmlens::collect {

// The one TokenBucket that all lookups and polls share. Thread-safe.
class LookupBudget {
 public:
  explicit LookupBudget(const Clock& clock) : clock_(clock) {}

  // Each blocks until it has its tokens, and returns false after Stop.
  bool Take();
  // One at a time, and each only if lookups can spare it or it has waited for `yield`. So what
  // is paid in this way holds a lookup up by one token at the most.
  bool TakeSpare(size_t tokens, Duration yield = std::chrono::seconds(4));
  // Never blocks. Takes a token if lookups can spare it, or if this has been refused for `yield`.
  bool TakeIfSpare(Duration yield = std::chrono::seconds(30));
  // Of a token that was not used after all.
  void GiveBack();

  void Charge(Duration duration);
  void Stop();

 private:
  bool TakeLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  Mutex mutex_;
  CondVar stopped_;
  TokenBucket bucket_ ABSL_GUARDED_BY(mutex_);
  std::optional<Tick> refused_since_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace slurmlens::collect
