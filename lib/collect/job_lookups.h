#pragma once

#include <array>
#include <deque>
#include <functional>
#include <thread>

#include "base/mutex.h"
#include "collect/clock.h"
#include "collect/command.h"
#include "collect/lookup_commands.h"
#include "collect/rate_limit.h"

namespace slurmlens::collect {

// Looks jobs up for all callers within one TokenBucket, and keeps the latest results. The
// controller and accounting each have a thread, so one that hangs does not hold up the other.
class RateLimitedLookups final : public JobLookups {
 public:
  static constexpr size_t kCacheBytes = 32 * kMiB;

  // `on_found` is called after each command, on the thread that ran it, and `settings` before.
  RateLimitedLookups(const Clock& clock, CommandRunner& runner,
                     std::function<LookupSettings()> settings, std::function<void()> on_found,
                     size_t cache_bytes = kCacheBytes);
  // Waits for running commands: stop the runner first.
  ~RateLimitedLookups() override;

  std::shared_ptr<const LookupResult> Find(const LookupKey& key) override;
  absl::Status Ask(uint64_t client, const LookupKey& key) override;

 private:
  struct CacheEntry {
    std::vector<LookupKey> batch;
    std::weak_ptr<const LookupResult> result;
    size_t bytes = 0;
  };

  void Work(size_t queue);
  // Waits until a command may run, and returns its keys. Empty when it is time to stop.
  std::vector<LookupKey> WaitForBatch(size_t queue) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Cache(std::vector<LookupKey> batch, const std::shared_ptr<const LookupResult>& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<LookupSettings()> settings_;
  const std::function<void()> on_found_;
  const size_t cache_bytes_;
  Mutex mutex_;
  CondVar asked_;
  TokenBucket rate_limit_ ABSL_GUARDED_BY(mutex_);
  std::array<LookupQueue, 2> queues_ ABSL_GUARDED_BY(mutex_);
  std::map<LookupKey, std::shared_ptr<const LookupResult>> results_ ABSL_GUARDED_BY(mutex_);
  std::deque<CacheEntry> cache_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
  size_t cached_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::array<std::thread, 2> threads_;
};

}  // namespace slurmlens::collect
