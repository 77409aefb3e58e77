#pragma once

// How Slurm turns a request into CPUs, memory and GPUs on each node of a partition.

#include "fit/search/request.h"
#include "usage/counting/memory_policy.h"

namespace slurmlens::fit {

// A job's part on one node.
struct Share {
  uint32_t tasks = 0;  // 0 if the node can take no part.
  uint32_t gpus = 0;

  auto operator<=>(const Share&) const = default;
  explicit operator bool() const { return tasks > 0; }
};

// Equal shapes give equal answers, so partitions that have one share the work.
class Shape {
 public:
  // `kind` is null for a job without GPUs.
  Shape(const Size& size, const GpuKind* kind, const PartitionPolicy& partition,
        const Policy& policy);

  bool operator==(const Shape&) const = default;

  const GpuKind* kind() const { return kind_; }
  uint64_t min_nodes() const { return min_nodes_; }
  uint64_t max_nodes() const { return max_nodes_; }
  // What the shares of all nodes must add up to. 0 where the number of nodes decides.
  uint64_t tasks() const { return tasks_; }
  uint64_t gpus() const { return gpus_; }
  bool is_fixed() const { return tasks_ == 0 && gpus_ == 0; }
  Share least() const { return least_; }
  bool exclusive() const { return exclusive_; }
  // The job names no memory, and Slurm would wait for all of a node's.
  bool defaults_to_all_memory() const;
  // A share of several tasks that have parts of cores, GPUs, and their memory by the CPU.
  bool IsMiscounted(Share share, const NodeState& node) const;
  const usage::MemoryPolicy& memory() const { return memory_; }

  // `share` with the GPUs that its tasks bring.
  Share Completed(Share share) const;
  // What Slurm allocates on the node for a share.
  Room Need(Share share, const NodeState& node) const;
  // The same before Slurm has chosen a node.
  Room Asked(Share share) const;
  // The largest share that `room` holds.
  Share Most(const Room& room, const NodeState& node) const;
  bool Holds(const Room& room, Share share, const NodeState& node) const;

  // What the node would offer if it were empty.
  Room Whole(const NodeState& node) const;
  // What it offers now.
  Room Free(const NodeState& node) const;

 private:
  void SetNodes(const PartitionRules& rules);
  uint64_t Cpus(Share share, uint32_t cpus_per_task_unit) const;
  uint64_t Memory(uint64_t cpus, uint64_t gpus, uint64_t all) const;

  Size size_;
  const GpuKind* kind_;
  usage::MemoryPolicy memory_;
  bool exclusive_;
  bool tracks_memory_;
  bool one_task_per_core_;
  uint64_t min_nodes_ = 1;
  uint64_t max_nodes_ = 1;
  uint64_t tasks_ = 0;
  uint64_t gpus_ = 0;
  Share least_;
};

}  // namespace slurmlens::fit
