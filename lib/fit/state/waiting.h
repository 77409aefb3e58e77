#pragma once

// The jobs that wait only for resources or their turn, in the scheduler's order.

#include <vector>

#include "fit/state/backfill_caps.h"
#include "fit/state/inventory.h"

namespace slurmlens::fit {

struct WaitingJob {
  const Job* job;
  Rank rank;                   // In the best of its partitions.
  bool is_backfilled = false;  // No cap makes the backfill scheduler skip it.
};

// Each task of an array is one job.
struct Ahead {
  uint64_t jobs = 0;
  uint64_t gpus = 0;
};

// The jobs that come before a rank.
struct Backlog {
  uint64_t tries = 0;  // How many the backfill scheduler tries first.
  NodeSet nodes;       // Those of their partitions.
};

// Immutable. It points into the analysis, which must have a cluster and a queue.
class Waiting {
 public:
  // Made on first demand.
  static const Waiting& Of(usage::DataView data);

  explicit Waiting(usage::DataView data);

  const std::vector<WaitingJob>& jobs() const { return jobs_; }

  // The jobs before this one that wait in partitions with any of the same nodes. Nothing if it is
  // not among the waiting jobs.
  std::optional<Ahead> AheadOf(const Job& job) const;

  // All others that wait in such partitions, before it or after it.
  std::vector<const WaitingJob*> RivalsOf(const Job& job) const;

  Backlog BacklogOf(const Rank& rank) const;
  // Of the jobs that wait at a limit on resources, the first few of different users and partitions.
  const std::vector<WaitingJob>& first_at_limits() const { return first_at_limits_; }
  // Of each partition in which such jobs use up the main scheduler's tries, the last that it tries.
  const std::vector<Rank>& last_within_depth() const { return last_within_depth_; }
  const BackfillCaps& caps() const { return caps_; }

  // For how long the jobs before `rank`, without the first `skipped` of the queue, would fill its
  // partition. Another partition's jobs count if that has all of this one's nodes.
  int64_t SecondsOfWork(const Rank& rank, size_t skipped) const;

 private:
  // The jobs of one QOS in one partition. Each sum includes the earlier jobs.
  struct Line {
    struct Entry {
      uint32_t position;  // In jobs_.
      uint32_t tries;
      double seconds_of_work;
    };

    Rank first;
    std::vector<Entry> entries;
  };

  void AddLines(std::span<const WaitingJob> at_limits);
  void CountAhead();
  size_t CountBefore(const Line& line, const Rank& rank) const;

  const Inventory& inventory_;
  BackfillCaps caps_;
  std::vector<WaitingJob> jobs_;
  std::vector<Ahead> ahead_;  // Of each of those.
  std::vector<Line> lines_;
  std::vector<WaitingJob> first_at_limits_;
  std::vector<Rank> last_within_depth_;
  std::vector<Rank::Order> tried_at_limits_;
  // Whether the second partition has some of the first's nodes, and whether it has all.
  std::vector<std::vector<bool>> overlaps_;
  std::vector<std::vector<bool>> covered_by_;
};

}  // namespace slurmlens::fit
