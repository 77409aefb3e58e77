#pragma once

#include <functional>
#include <map>
#include <thread>

#include "collect/lookups/lookup_budget.h"
#include "collect/lookups/lookup_commands.h"

namespace slurmlens::collect {

// Asks the controller between snapshots for the jobs of the users whose events are followed, so
// that new jobs show too. It runs at most one command in kPeriod, with tokens that lookups can
// spare, and hands each result to LookupSettings::on_poll_of_users. Thread-safe.
class UserPoller {
 public:
  static constexpr Duration kPeriod = std::chrono::seconds(2);

  // The arguments must outlive it.
  UserPoller(const Clock& clock, CommandRunner& runner,
             const std::function<LookupSettings()>& settings, LookupBudget& budget);
  // Stop the runner and the budget first.
  ~UserPoller();

  // The user is polled for as long as anyone keeps the result.
  std::shared_ptr<const void> Poll(uint32_t uid);

 private:
  void Work();
  // Waits until someone is followed, and `not_before` has come. Empty when it is time to stop.
  std::vector<uint32_t> WaitForUsers(Tick not_before);
  // Returns false when it is time to stop.
  bool Run(std::vector<uint32_t> uids, const LookupSettings& settings);

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<LookupSettings()>& settings_;
  LookupBudget& budget_;
  uint32_t last_polled_ = 0;  // Only its thread uses this.
  Mutex mutex_;
  CondVar added_;
  std::map<uint32_t, std::weak_ptr<const void>> users_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace slurmlens::collect
