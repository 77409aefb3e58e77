#include "usage/cluster.h"

#include <map>

namespace slurmlens::usage {
namespace {

size_t NodeStateIndex(const NodeUsage& usage, bool closed) {
  std::string_view name = closed ? NameOf(State::kUnavailable) : NameOf(usage.free_state);
  if (!closed && usage.available()) {
    const std::string& state = usage.node->state;
    // A node with only suspended jobs is IDLE to Slurm, though they hold GPUs on it.
    const bool in_use = state == "MIXED" || usage.gpus[State::kAllocated] > 0;
    name = state == "ALLOCATED" ? "allocated" : in_use ? "mixed" : "idle";
  }
  return std::ranges::find(kNodeStateNames, name) - kNodeStateNames.begin();
}

}  // namespace

Cluster::Cluster(std::shared_ptr<const NodeTable> table, Layout layout, const CountingRules& rules)
    : table_(std::move(table)), layout_(std::move(layout)) {
  ListPartitions();
  const bool tracks_memory = !layout_.config || layout_.config->tracks_memory;
  nodes_.reserve(table_->nodes.size());
  nodes_by_name_.reserve(table_->nodes.size());
  for (const Node& node : table_->nodes) {
    const NodeDetails* details = &node.details;
    if (layout_.nodes) {
      const auto known = layout_.nodes->find(node.name);
      if (known != layout_.nodes->end()) details = &known->second;
    }
    const NodeUsage& usage = nodes_.emplace_back(CountNode(node, *details, rules, tracks_memory));
    nodes_by_name_[node.name] = &usage;
    total_.Add(usage);
    for (const NodeGpus& gpus : node.gpus) whole_gpus_allocated_ += gpus.allocated - gpus.shared;
    for (const std::string& name : node.partitions) {
      PartitionUsage& partition = *partitions_by_name_.at(name);
      partition.nodes.push_back(&usage);
      partition.Add(usage, partition.closed());
      ++partition.node_states[NodeStateIndex(usage, partition.closed())];
    }
  }
  for (PartitionUsage& partition : partitions_) {
    if (!partition.closed()) partition.idle_nodes = ListIdleNodes(partition.nodes);
  }
}

// The layout describes partitions best, and alone has those without nodes. The node table is
// newer, so it decides the state.
void Cluster::ListPartitions() {
  std::map<std::string_view, Partition> known;
  if (layout_.partitions) {
    for (const Partition& partition : *layout_.partitions) known[partition.name] = partition;
  }
  for (const Partition& partition : table_->partitions) {
    Partition& merged = known.try_emplace(partition.name, partition).first->second;
    if (!partition.state.empty()) merged.state = partition.state;
  }
  for (const Node& node : table_->nodes) {
    for (const std::string& name : node.partitions) {
      if (!known.contains(name)) known[name].name = name;
    }
  }
  for (auto& [name, partition] : known) partitions_.emplace_back().partition = std::move(partition);
  std::ranges::sort(partitions_, [](const PartitionUsage& a, const PartitionUsage& b) {
    return NaturalLess(a.partition.name, b.partition.name);
  });
  for (PartitionUsage& usage : partitions_) partitions_by_name_[usage.partition.name] = &usage;
}

const NodeUsage* Cluster::FindNode(std::string_view name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? nullptr : found->second;
}

const PartitionUsage* Cluster::FindPartition(std::string_view name) const {
  const auto found = partitions_by_name_.find(name);
  return found == partitions_by_name_.end() ? nullptr : found->second;
}

bool Cluster::IsOf(const NodeTable* table, const Layout& layout) const {
  return table == table_.get() && layout.config == layout_.config &&
         layout.nodes == layout_.nodes && layout.partitions == layout_.partitions;
}

}  // namespace slurmlens::usage
