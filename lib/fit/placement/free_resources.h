#pragma once

// What one node offers one job: now, beside other jobs, in place of some, or once some have ended.

#include <optional>

#include "fit/placement/preemptor.h"
#include "fit/placement/shape.h"

namespace slurmlens::fit {

// What decides whether a job may be on a node with others. Partitions that have equal rules of
// sharing give equal values.
struct Sharing {
  static Sharing In(const PartitionPolicy& partition, bool oversubscribes);

  bool operator==(const Sharing&) const = default;

  const PartitionPolicy* partition = nullptr;  // Only if it limits or shares a node's CPUs.
  bool owns_nodes = false;
  bool shares_cpus = false;
  std::string_view user;  // If empty, someone who has no job.
  std::string_view account;
  const ReservedNodes* reservation = nullptr;  // Its own, only if that has parts of nodes.
  size_t reservations_met = 0;  // How many of the inventory's begin before the job ends.
};

class FreeResourceFinder {
 public:
  // The arguments must outlive it.
  FreeResourceFinder(const Inventory& inventory, const Shape& shape, const Sharing& sharing,
                     int64_t now)
      : inventory_(inventory), shape_(shape), sharing_(sharing), now_(now) {}

  // Each gives nothing where the jobs on the node keep this one off it.
  std::optional<NodeResources> Idle(NodeId node) const;
  std::optional<NodeResources> Oversubscribed(NodeId node) const;
  // Of jobs without a grace time, unless `with_grace`. Nothing if there are none to preempt.
  std::optional<NodeResources> Preempting(NodeId node, const Preemptor& preemptor,
                                          bool with_grace) const;

  // When running jobs will have left room for `share`, or kNoEnd. It may be in the past.
  int64_t FreeAt(NodeId node, NodeAllocation share, const Preemptor& preemptor) const;
  // Whether another user has it alone, or is on it and this job wants it alone.
  bool IsOfOtherUsers(NodeId node) const;

 private:
  // `fate` says what happens to each holder.
  template <typename Fate>
  std::optional<NodeResources> Without(NodeId id, Fate fate, bool oversubscribed = false) const;
  bool IsKeptApartByUser(const NodeJob& holder) const;
  bool MayJoin(const NodeJob& holder) const;
  bool MayUseOwned(const NodeState& node) const;
  NodeResources BesideReservations(NodeId id, NodeResources free) const;

  const Inventory& inventory_;
  const Shape& shape_;
  const Sharing& sharing_;
  int64_t now_;
};

// The most CPUs that a partition's jobs may have on the node together.
uint64_t MaxCpusOn(const PartitionRules& rules, const NodeState& node);

}  // namespace slurmlens::fit
