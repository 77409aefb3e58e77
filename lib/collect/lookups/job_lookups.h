#pragma once

#include <array>
#include <functional>
#include <thread>

#include "collect/lookups/job_poller.h"
#include "collect/lookups/user_poller.h"

namespace slurmlens::collect {

// Looks jobs up for all callers within one budget, and keeps the latest results.
//
// Lookups wait in four lanes, each with a thread: small and large ones, of the controller and of
// accounting. So neither a large command nor a hung slurmdbd holds up the lookup of a new job.
// Large lookups pay with the tokens that small ones can spare.
class RateLimitedLookups final : public JobLookups {
 public:
  static constexpr size_t kCacheBytes = 32 * kMiB;

  // `on_found` is called after each lookup, and after a poll that shows a change, on the thread
  // that ran it. `settings` is called before.
  RateLimitedLookups(const Clock& clock, CommandRunner& runner,
                     std::function<LookupSettings()> settings, std::function<void()> on_found,
                     size_t cache_bytes = kCacheBytes);
  // Waits for running commands: stop the runner first.
  ~RateLimitedLookups() override;

  std::shared_ptr<const LookupResult> Find(const LookupKey& key) override {
    return cache_.Find(key);
  }
  absl::Status Ask(uint64_t client, const LookupKey& key, LookupSize size, Tick since) override;
  std::shared_ptr<PolledJob> Poll(const JobId& id) override { return poller_.Poll(id); }
  std::shared_ptr<const void> PollUser(uint32_t uid) override { return user_poller_.Poll(uid); }

  // For a command that nobody waits for. Never blocks.
  bool TakeIfSpare() { return budget_.TakeIfSpare(); }

 private:
  struct Lane {
    LookupQueue queue;
    size_t max_batch = LookupQueue::kMaxBatch;
    size_t debt = 0;  // Tokens that it has used and is yet to take.
  };
  // Of the controller and of accounting. Their large lanes follow.
  static constexpr size_t kSmallLanes = 2;

  void Work(size_t lane);
  // Waits until a command may run, and returns its keys. Empty when it is time to stop.
  std::vector<LookupKey> WaitForBatch(size_t lane);

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<LookupSettings()> settings_;
  const std::function<void()> on_found_;
  LookupBudget budget_;
  LookupCache cache_;
  Mutex mutex_;
  CondVar asked_;
  std::array<Lane, 2 * kSmallLanes> lanes_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  JobPoller poller_{clock_, runner_, settings_, budget_, cache_, on_found_};
  UserPoller user_poller_{clock_, runner_, settings_, budget_};
  std::array<std::thread, 2 * kSmallLanes> threads_;
};

}  // namespace slurmlens::collect
