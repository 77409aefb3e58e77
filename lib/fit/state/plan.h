#pragma once

// The backfill scheduler's plan.
//
// Slurm shows one place for each waiting record that it has planned. It does not show the places
// of an array's further tasks, of a job's other partitions, or of a job that it has yet to look at.
// Those are worked out here as it would.

#include "fit/state/calendar.h"
#include "fit/state/waiting.h"

namespace slurmlens::fit {

struct PlannedStart {
  int64_t time = 0;
  const PartitionPolicy* partition = nullptr;
};

// Immutable. It points into the analysis, which must have a cluster.
class Plan {
 public:
  // Made on first demand, for a time up to usage::kTableStep before `now`.
  static std::shared_ptr<const Plan> Of(usage::DataView data, int64_t now);

  Plan(usage::DataView data, int64_t now);

  const Promises& promises() const { return promises_; }
  // How many of the first waiting jobs it has gone through.
  size_t depth() const { return depth_; }
  // The earliest in any of its partitions; of an array, its next task's. Nothing for a job that has
  // no place in the plan.
  std::optional<PlannedStart> StartOf(const Job& job) const;

  // Whether a job that comes before `rank` could start in this room on the node.
  bool IsWanted(NodeId node, const NodeResources& room, const Rank& rank) const;

  // Whether the jobs before `rank` fill the scheduler's table, which ends its pass.
  bool IsFullBefore(const Rank& rank) const {
    return full_at_ && inventory_.policy.ComesBefore(*full_at_, rank);
  }

  // The nodes that jobs before `rank` wait for, although they show a limit as their reason.
  NodeSet AwaitedAtLimits(const Rank& rank) const;

 private:
  struct Claim {
    Rank rank;
    Shape shape;
    NodeSet nodes;
  };

  Claim ClaimOf(const Job& job, const Request& request, const Rank& rank) const;
  void AddIfWithoutRoom(const WaitingJob& at_limit);
  void AddShown(const Job& job);
  void AddUnshown(const WaitingJob& waiting, const PartitionPolicy& partition, const LimitUse& use);
  void AddFurtherTasks(const Claim& claim, const Calendar& calendar,
                       std::span<const int64_t> free_at, uint64_t tasks, int64_t seconds);
  void Add(const Job& job, const Rank& rank, const Start& start, bool is_backfilled);
  bool ReachesThresholds(const Job& job) const;
  void FindFullTable(std::span<const Job> jobs);
  int64_t SecondsOf(const Job& job, const PartitionPolicy& partition) const;

  const Inventory& inventory_;
  const int64_t now_;
  Promises promises_;
  absl::flat_hash_map<uint32_t, PlannedStart> starts_;  // By raw id.
  std::vector<Claim> claims_;
  std::vector<Promise> firm_;  // One for each start, not for each node.
  std::optional<Rank> full_at_;
  std::vector<std::pair<Rank, NodeSet>> without_room_;
  size_t depth_ = 0;
  uint64_t visits_ = 0;  // Of nodes, which bounds the work.
};

// Where a waiting job is charged in one of its partitions.
Charge ChargeOf(const Policy& policy, const Job& job, const PartitionPolicy& partition);

// The limits that keep a waiting job from starting in that partition. `use` may be null.
std::vector<BrokenLimit> BrokenLimits(const Inventory& inventory, const LimitUse* use,
                                      const Job& job, const PartitionPolicy& partition);

}  // namespace slurmlens::fit
