#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/site/layout.h"
#include "usage/counting/memory_policy.h"
#include "usage/counting/node_usage.h"

namespace slurmlens::usage {

inline constexpr std::array<std::string_view, 6> kNodeStateNames = {
    "idle", "mixed", "allocated", "reserved", "powered_down", "unavailable"};

// A position in kNodeStateNames. `closed` is for a partition that is not UP.
size_t NodeStateIndex(const NodeUsage& usage, bool closed);

struct PartitionUsage : Resources {
  Partition partition;
  std::vector<const NodeUsage*> nodes;  // In natural order.
  std::array<uint32_t, kNodeStateNames.size()> node_states{};
  MemoryPolicy gpu_job_memory;

  // Whether a job of one GPU would not get this partition's default memory on the node.
  bool Strands(const NodeUsage& node) const {
    return node.memory_bytes[node.free_state] <
           gpu_job_memory.DefaultBytesOfOneGpu(node.cpus_per_unit);
  }
  // One of its nodes, with its resources in the states that they have here.
  NodeUsage AsCounted(const NodeUsage& node) const;

  // A partition whose state is unknown counts as UP.
  bool closed() const { return !partition.state.empty() && partition.state != "UP"; }
};

// The sums over one reading of the nodes. Immutable; it keeps its inputs alive.
class Cluster {
 public:
  Cluster(std::shared_ptr<const NodeTable> table, Layout layout, const CountingRules& rules);
  Cluster(const Cluster&) = delete;

  const std::vector<NodeUsage>& nodes() const { return nodes_; }  // In natural order.
  const std::vector<PartitionUsage>& partitions() const { return partitions_; }  // Likewise.
  const CountingRules& rules() const { return rules_; }
  const Resources& total() const { return total_; }
  // Allocated GPUs that are not merely shared, and so should belong to some job.
  uint64_t whole_gpus_allocated() const { return whole_gpus_allocated_; }

  // Null if there is none.
  const NodeUsage* FindNode(std::string_view name) const;
  const PartitionUsage* FindPartition(std::string_view name) const;

  // How the nodes spell a model that a caller named in any case. Of several that differ only by
  // case, the exact one if there is one, or else all.
  std::vector<std::string_view> ModelsNamed(std::string_view name) const;

  // As for a user of the reservation that holds the node.
  NodeUsage AsUnreserved(const NodeUsage& node) const {
    return Count(*node.node, /*is_reserved=*/false);
  }

  // If no node has a GPU, a GRES that looks like one.
  std::string_view UncountedGres() const;

  bool IsOf(const NodeTable* table, const Layout& layout) const;

 private:
  void ListPartitions();
  std::vector<const Node*> ListNodes() const;
  NodeUsage Count(const Node& node, bool is_reserved) const;

  const std::shared_ptr<const NodeTable> table_;
  const Layout layout_;
  const CountingRules rules_;  // Names of models point into it.
  std::vector<NodeUsage> nodes_;
  std::vector<PartitionUsage> partitions_;
  absl::flat_hash_map<std::string_view, const NodeUsage*> nodes_by_name_;
  absl::flat_hash_map<std::string_view, PartitionUsage*> partitions_by_name_;
  Resources total_;
  uint64_t whole_gpus_allocated_ = 0;
};

}  // namespace slurmlens::usage
