#pragma once

// What is known of a job that someone waits for, and which such jobs to poll next.

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "base/mutex.h"
#include "collect/lookups/lookup_commands.h"

namespace slurmlens::collect {

// A job as it was at one time.
struct JobSummary {
  // `records` are those that JobIndex::Find gave for `id`. `key` looks them up.
  static JobSummary Of(const JobId& id, std::span<const Job> records, Moment observed,
                       LookupKey key, size_t cost);

  Tick observed = Tick::min();
  Tick changed;       // When it was last submitted or started, or any of its tasks ended.
  size_t states = 0;  // StatesOf it.
  LookupKey key;
  size_t cost = 1;  // The records that Slurm sends for that key.
};

// A hash of how many of its unfinished tasks are in each state. It is 0 if none is.
size_t StatesOf(const JobId& id, std::span<const Job> records);

// Shared by all who wait for one job. They tell it what they have seen, and it tells them when a
// poll has seen something else. Thread-safe.
class PolledJob {
 public:
  explicit PolledJob(const JobId& id) : id_(id) {}

  void Report(const JobSummary& summary);
  // Nothing that was observed before then shows the job as it is.
  Tick changed_at() const { return changed_at_; }

  // For the poller.
  const JobId& id() const { return id_; }
  // The latest report, as of the latest poll if that came later.
  JobSummary summary() const;
  // Takes the result of a poll, which is nothing if that failed. Returns whether it is a change.
  bool Polled(Tick started, std::optional<size_t> states);

 private:
  const JobId id_;
  std::atomic<Tick> changed_at_ = Tick::min();
  mutable Mutex mutex_;
  JobSummary summary_ ABSL_GUARDED_BY(mutex_);
  Tick polled_at_ ABSL_GUARDED_BY(mutex_) = Tick::min();
  // A poll may always differ from the reports, and must then not count as a change each time.
  std::optional<size_t> polled_states_ ABSL_GUARDED_BY(mutex_);
};

struct PollPlan {
  std::vector<size_t> jobs;  // Positions of those to ask about in one command. May be empty.
  size_t records = 0;        // What that costs, in whole records.
  Tick next = Tick::max();   // When the first job is due.
};

// A job is due in time for its wait to be late by at most 2 s, or a twentieth of the time since it
// changed. Snapshots do for one that may be later than they are apart.
PollPlan PlanPoll(std::span<const JobSummary> jobs, Tick now, const LookupSettings& settings,
                  bool only_states);

}  // namespace slurmlens::collect
