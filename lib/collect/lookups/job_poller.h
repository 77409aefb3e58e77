#pragma once

#include <functional>
#include <map>
#include <thread>

#include "collect/lookups/lookup_budget.h"
#include "collect/lookups/lookup_cache.h"
#include "collect/lookups/polled_job.h"

namespace slurmlens::collect {

// Asks the controller between snapshots about the jobs that someone waits for, all in one command,
// with the tokens that lookups can spare. Thread-safe.
class JobPoller {
 public:
  // The arguments must outlive it. `on_change` is called on its thread.
  JobPoller(const Clock& clock, CommandRunner& runner,
            const std::function<LookupSettings()>& settings, LookupBudget& budget,
            LookupCache& cache, const std::function<void()>& on_change);
  // Stop the runner and the budget first.
  ~JobPoller();

  std::shared_ptr<PolledJob> Poll(const JobId& id);

  struct Round {
    std::vector<std::shared_ptr<PolledJob>> jobs;
    std::vector<JobSummary> summaries;  // Of each of those.
    bool only_states = false;
    PollPlan plan;
  };

  // A lookup that fetches the whole queue anyway does for the poll that is due before the next.
  // Adds that poll's keys to `keys`, and returns what to give to Finish with the result.
  Round Join(const LookupSettings& settings, std::vector<LookupKey>& keys);
  // Returns whether any job has changed.
  bool Finish(const Round& round, const std::shared_ptr<const LookupResult>& result);

 private:
  void Work();
  // Each returns false when it is time to stop.
  bool WaitForJobs(Tick not_before);
  bool Run();
  Round PlanRound(const LookupSettings& settings, Tick now, bool only_states);
  bool AsksOnlyStates(const LookupSettings& settings) const;

  const Clock& clock_;
  CommandRunner& runner_;
  const std::function<LookupSettings()>& settings_;
  LookupBudget& budget_;
  LookupCache& cache_;
  const std::function<void()>& on_change_;
  Tick states_failed_until_;  // Only its thread uses this.
  Mutex mutex_;
  CondVar added_;
  std::map<std::tuple<uint32_t, JobId::Kind, uint32_t>, std::weak_ptr<PolledJob>> jobs_
      ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace slurmlens::collect
