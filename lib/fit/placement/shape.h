#pragma once

// How Slurm turns a request into CPUs, memory and GPUs on each node of a partition.

#include "fit/job/request.h"
#include "usage/counting/memory_policy.h"

namespace slurmlens::fit {

// A job's part on one node.
struct NodeAllocation {
  uint32_t tasks = 0;  // 0 if the node can take no part.
  uint32_t gpus = 0;

  auto operator<=>(const NodeAllocation&) const = default;
  explicit operator bool() const { return tasks > 0; }
};

// Whether the job has uneven tasks, and Slurm may refuse or hold it for that.
bool MindsUnevenTasks(const Size& size, const SchedulingConfig& site);

// Equal shapes give equal answers, so partitions that have one share the work.
class Shape {
 public:
  // `kind` is null for a job without GPUs.
  Shape(const Size& size, const GpuKind* kind, const PartitionPolicy& partition,
        const Inventory& inventory);

  bool operator==(const Shape&) const = default;

  const GpuKind* kind() const { return kind_; }
  uint64_t min_nodes() const { return min_nodes_; }
  uint64_t max_nodes() const { return max_nodes_; }
  // What the shares of all nodes must add up to. 0 where the number of nodes decides.
  uint64_t tasks() const { return tasks_; }
  uint64_t gpus() const { return gpus_; }
  bool is_fixed() const { return tasks_ == 0 && gpus_ == 0; }
  NodeAllocation least() const { return least_; }
  bool exclusive() const { return exclusive_; }
  // The job names no memory, and Slurm would wait for all of a node's.
  bool defaults_to_all_memory() const;
  // A share of several tasks that have parts of cores and GPUs, and no memory for each node.
  bool IsMiscounted(uint64_t tasks, uint64_t cpus_per_task, const NodeState& node) const;
  // What of the job Slurm lays out in ways that are not known here, or nothing.
  std::string_view UnjudgedLayout(NodeAllocation share, const NodeState& node,
                                  const SchedulingConfig& site) const;
  // The same where the node seems too small for it, or its partition seems to allow too few CPUs.
  std::string_view UnjudgedRefusal(const NodeState& node, const PartitionRules& rules,
                                   const SchedulingConfig& site) const;
  // Whether its CPUs must be on the sockets of its GPUs, on nodes where those are bound.
  bool binds_gpus() const { return binds_gpus_; }
  // Whether Slurm gives it all the idle CPUs on the sockets of its GPUs.
  bool fills_sockets() const { return enforces_binding_ && fills_cores_of_gpus_; }
  bool has_memory_by_cpu() const { return Memory(1, 1, 0) != Memory(2, 1, 0); }
  // Whether it matters on any node which sockets have the free cores.
  bool counts_sockets() const {
    return !exclusive_ && (allocates_sockets_ == true || size_.tasks_per_socket > 0);
  }
  bool has_amounts_by_gpu() const {
    return size_.cpus_per_gpu > 0 || size_.memory_per_gpu > 0 ||
           (!size_.names_memory() && memory_.settings().default_per_gpu);
  }
  // The least CPUs that it needs beside each GPU, if it binds them.
  uint64_t CpusBesideGpu() const;
  const usage::MemoryPolicy& memory() const { return memory_; }

  // `share` with the GPUs that its tasks bring.
  NodeAllocation Completed(NodeAllocation share) const;
  // What Slurm allocates on the node for a share.
  NodeResources Need(NodeAllocation share, const NodeState& node) const;
  // The same before Slurm has chosen a node.
  NodeResources Asked(NodeAllocation share) const;
  // That over all of `nodes` nodes.
  NodeResources AskedInAll(uint64_t nodes) const;
  // Need and Asked as limits count them. Memory that is not tracked is asked for, but not given.
  std::pair<NodeResources, NodeResources> GivenAndAsked(NodeAllocation share,
                                                        const NodeState& node) const;
  // What Slurm holds against MaxMemPerNode.
  uint64_t CappedMemory() const;
  // The largest share that `room` holds.
  NodeAllocation Most(const NodeResources& room, const NodeState& node) const;
  bool Holds(const NodeResources& room, NodeAllocation share, const NodeState& node) const;

  // What the node would offer if it were empty.
  NodeResources Whole(const NodeState& node) const;
  // How many such jobs that has room for.
  uint64_t TimesOn(const NodeState& node) const;
  // What it offers now.
  NodeResources Free(const NodeState& node) const;

 private:
  void SetNodes(const PartitionRules& rules);
  // Then each CPU that it asks for must have the memory of a whole core.
  bool CountsCoresAsCpus() const { return one_task_per_core_ && size_.cpus_per_task == 1; }
  uint64_t MostCpusBySocket(NodeAllocation share, const NodeState& node) const;
  uint32_t CpusPerUnit(const NodeState& node) const;
  // The largest of the next three, and of --mincpus.
  uint64_t Cpus(NodeAllocation share, uint32_t cpus_per_task_unit) const;
  uint64_t CpusOfTasks(NodeAllocation share, uint32_t cpus_per_task_unit) const;
  uint64_t CpusOfGpus(NodeAllocation share) const;
  uint64_t CpusOfMemory(NodeAllocation share) const;
  bool RaisesCpusForMemory(NodeAllocation share) const;
  bool HasMinCpusBeyondGpus(NodeAllocation share, const NodeState& node) const;
  std::string_view UnjudgedLayoutOfGpus(NodeAllocation share, const NodeState& node,
                                        const SchedulingConfig& site) const;
  uint64_t Memory(uint64_t cpus, uint64_t gpus, uint64_t all) const;
  uint64_t TrackedMemory(uint64_t cpus, uint64_t gpus) const;

  Size size_;
  const GpuKind* kind_;
  usage::MemoryPolicy memory_;
  bool exclusive_;
  bool tracks_memory_;
  bool one_task_per_core_;
  bool names_cpus_per_gpu_ = false;
  bool binds_gpus_ = false;
  bool enforces_binding_ = false;
  bool fills_cores_of_gpus_ = false;  // It is given a core for each CPU, as far as there are any.
  std::optional<bool> allocates_sockets_;  // Where the partition differs from the cluster.
  bool overrides_tasks_ = false;  // Its tasks for each GPU make another number than it names.
  bool keeps_mincpus_beside_gpus_ = false;
  // These two are set only where a cap on memory needs them.
  uint64_t first_node_memory_ = 0;  // Slurm takes --mem=0 for this.
  uint64_t most_node_cpus_ = 0;
  uint64_t min_nodes_ = 1;
  uint64_t max_nodes_ = 1;
  uint64_t tasks_ = 0;
  uint64_t gpus_ = 0;
  NodeAllocation least_;
};

}  // namespace slurmlens::fit
