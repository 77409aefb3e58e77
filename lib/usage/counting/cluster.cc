#include "usage/counting/cluster.h"

#include <map>

namespace slurmlens::usage {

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

NodeUsage PartitionUsage::AsCounted(const NodeUsage& node) const {
  NodeUsage counted{{},
                    node.node,
                    node.details,
                    closed() ? State::kUnavailable : node.free_state,
                    node.cpus_per_unit};
  counted.Add(node, closed(), Strands(node));
  return counted;
}

Cluster::Cluster(std::shared_ptr<const NodeTable> table, Layout layout, const CountingRules& rules)
    : table_(std::move(table)), layout_(std::move(layout)), rules_(rules) {
  ListPartitions();
  const std::vector<const Node*> nodes = ListNodes();
  nodes_.reserve(nodes.size());
  nodes_by_name_.reserve(nodes.size());
  for (const Node* listed : nodes) {
    const Node& node = *listed;
    const NodeUsage& usage = nodes_.emplace_back(Count(node, Contains(node.flags, "RESERVED")));
    nodes_by_name_[node.name] = &usage;
    total_.Add(usage);
    for (const NodeGpus& gpus : node.gpus) whole_gpus_allocated_ += gpus.allocated - gpus.shared;
    for (const std::string& name : node.partitions) {
      PartitionUsage& partition = *partitions_by_name_.at(name);
      partition.nodes.push_back(&usage);
      partition.Add(usage, partition.closed(), partition.Strands(usage));
      ++partition.node_states[NodeStateIndex(usage, partition.closed())];
    }
  }
}

// The node table is newer than the layout, so it decides for a node that both have.
std::vector<const Node*> Cluster::ListNodes() const {
  std::vector<const Node*> nodes;
  nodes.reserve(table_->nodes.size());
  for (const Node& node : table_->nodes) nodes.push_back(&node);
  if (!layout_.nodes) return nodes;
  for (const Node& node : layout_.nodes->in_no_partition.nodes) {
    if (!std::ranges::binary_search(table_->nodes, node.name, NaturalLess, &Node::name))
      nodes.push_back(&node);
  }
  std::ranges::inplace_merge(nodes, nodes.begin() + std::ssize(table_->nodes), NaturalLess,
                             &Node::name);
  return nodes;
}

NodeUsage Cluster::Count(const Node& node, bool is_reserved) const {
  const NodeDetails* details = &node.details;
  if (layout_.nodes) {
    const auto known = layout_.nodes->details.find(node.name);
    if (known != layout_.nodes->details.end()) details = &known->second;
  }
  const ControllerConfig* config = layout_.config.get();
  const uint32_t cpus_per_unit =
      config != nullptr && config->allocates_cores ? details->cpus_per_core : 1;
  // The node's GPUs are stranded if they are so in every partition that takes jobs.
  std::optional<uint64_t> least_default;
  for (const std::string& name : node.partitions) {
    const PartitionUsage& partition = *partitions_by_name_.at(name);
    if (partition.closed()) continue;
    least_default = std::min(least_default.value_or(UINT64_MAX),
                             partition.gpu_job_memory.DefaultBytesOfOneGpu(cpus_per_unit));
  }
  const bool tracks_memory = config == nullptr || config->tracks_memory;
  NodeUsage usage = CountNode(node, *details, rules_, is_reserved,
                              tracks_memory ? std::max<uint64_t>(least_default.value_or(0), 1) : 0);
  usage.cpus_per_unit = cpus_per_unit;
  return usage;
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
  for (PartitionUsage& usage : partitions_) {
    usage.gpu_job_memory = MemoryPolicy(usage.partition, layout_.config.get(), /*has_gpus=*/true);
    partitions_by_name_[usage.partition.name] = &usage;
  }
}

const NodeUsage* Cluster::FindNode(std::string_view name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? nullptr : found->second;
}

const PartitionUsage* Cluster::FindPartition(std::string_view name) const {
  const auto found = partitions_by_name_.find(name);
  return found == partitions_by_name_.end() ? nullptr : found->second;
}

std::vector<std::string_view> Cluster::ModelsNamed(std::string_view name) const {
  std::vector<std::string_view> models;
  for (const ModelCounts& entry : total_.models) {
    if (entry.model == name) return {entry.model};
    if (EqualsIgnoringCase(entry.model, name)) models.emplace_back(entry.model);
  }
  return models;
}

std::string_view Cluster::UncountedGres() const {
  if (!total_.models.empty()) return {};
  if (!table_->uncounted_gres.empty() || !layout_.nodes) return table_->uncounted_gres;
  return layout_.nodes->in_no_partition.uncounted_gres;
}

bool Cluster::IsOf(const NodeTable* table, const Layout& layout) const {
  return table == table_.get() && layout.config == layout_.config &&
         layout.nodes == layout_.nodes && layout.partitions == layout_.partitions;
}

}  // namespace slurmlens::usage
