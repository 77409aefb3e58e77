#pragma once

// Finds the jobs that Slurm treats otherwise than the fit's rules said.
//
// A job is first a suspect. The cause may be a limit that has just changed, so it is counted only
// once the rules have been read again.

#include <set>

#include "history/starts/watched_queue.h"

namespace slurmlens::history {

// Not thread-safe.
class FitCheck {
 public:
  // The jobs that must be among those that the next Update is given.
  std::vector<WaitKey> JobsThatFit() const;
  // Counts each job once in `all`. Returns whether it has changed that.
  bool Update(const WatchedQueue& queue, std::span<const AssessedJob> assessed, Misjudgements& all);
  // Whether a suspect waits for nothing but a reading of the limits.
  bool wants_limits() const { return wants_limits_; }

 private:
  struct Suspect {
    std::string reason;
    UnixTime since = 0;
    // The rules must have been read from then on. Of a job that should never start: when it was
    // seen to have started.
    std::optional<Tick> rules_since;
    // These three are only of such a job.
    std::vector<std::string> partitions;
    std::array<uint32_t, 3> amounts{};
    size_t terms = 0;
  };
  using Suspects = std::map<WaitKey, Suspect>;

  static bool IsUnchanged(const WatchedQueue& queue, const Job& started, const Suspect& suspect);
  void NoteAnswers(const WatchedQueue& queue, std::span<const AssessedJob> assessed);
  bool IsConfirmed(const WatchedQueue& queue, const Suspect& suspect);

  Suspects fitting_;
  Suspects refused_;
  std::set<WaitKey> counted_;  // Of those that still wait.
  bool wants_limits_ = false;
};

// By then Slurm has started a job that fits.
uint32_t SecondsForScheduler(const usage::Analysis& data);

// Of up to a hundred waiting jobs, those that fit although no job has ended for that long. One
// reading shows no more than this.
std::vector<const Job*> FindStuckJobs(const WatchedQueue& queue);

// Slurm's reason without the names that it may add: "ReqNodeNotAvail".
std::string ShortReasonOf(const Job& job);

}  // namespace slurmlens::history
