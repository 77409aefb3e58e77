#pragma once

#include "fit/search/advice.h"
#include "store/starts.h"
#include "usage/access/visibility.h"

namespace slurmlens::history {

using store::WaitKey;

struct AssessedJob {
  const Job* job;
  fit::Prospect prospect;
};

// One reading of the queue, and what the fit says of its waiting jobs, whoever may see them.
class WatchedQueue {
 public:
  // Whether the fit knows enough of `data`: all jobs, fresh nodes, and the settings if there are
  // any.
  static bool CanWatch(const usage::Analysis& data, const usage::PrivacyPolicy& policy);

  // `data` must outlive it. `now` is the time of the reading, by the cluster's clock.
  WatchedQueue(const usage::Analysis& data, UnixTime now);

  const usage::Analysis& data() const { return data_; }
  UnixTime now() const { return now_; }
  Tick read_at() const { return data_.snapshot.health(SourceId::kJobs).collected->tick; }
  // The jobs that are free to start, by id.
  const std::vector<const Job*>& waiting() const { return waiting_; }

  // Null if the job has left the queue, or has been requeued.
  const Job* Find(const WaitKey& key) const;
  bool HasReadRulesSince(Tick time) const;

  // It takes as long as a fit.
  AssessedJob Assess(const Job& job) const;
  // Those of `first` that still wait, and then the others in turn, for as long as `has_time`.
  // `turn` says from one call to the next where to go on.
  std::vector<AssessedJob> AssessInTurn(std::span<const WaitKey> first, uint64_t& turn,
                                        absl::FunctionRef<bool()> has_time) const;

 private:
  const usage::Analysis& data_;
  const UnixTime now_;
  std::vector<const Job*> waiting_;
};

// An array's remainder stands for its next task.
inline WaitKey WaitKeyOf(const Job& job) { return {NextTaskOf(job), job.submit_time.value_or(0)}; }

// A job that was cancelled while it waited has a start time too.
inline bool HasBeenGivenNodes(const Job& job) {
  return job.phase != Phase::kPending && job.start_time && !job.nodes.empty();
}

}  // namespace slurmlens::history
