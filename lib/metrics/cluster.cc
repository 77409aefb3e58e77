#include <map>

#include "metrics/parts.h"
#include "usage/counting/gpu_models.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::metrics {
namespace {

using usage::kStateNames;
using usage::PartitionUsage;

// `owner` is a node or partition.
void AddGpus(std::string_view owner, const usage::Resources& resources, Exposition& out) {
  for (const usage::ModelCounts& entry : resources.models) {
    for (size_t i = 0; i < kStateNames.size(); ++i)
      out.Add({owner, entry.model, kStateNames[i]}, entry.gpus.by_state[i]);
  }
}

void AddByPartition(const usage::Cluster& cluster, usage::Counts usage::Resources::*counts,
                    Exposition& out) {
  for (const PartitionUsage& usage : cluster.partitions()) {
    for (size_t i = 0; i < kStateNames.size(); ++i) {
      if (static_cast<usage::State>(i) == usage::State::kStranded) continue;
      out.Add({usage.partition.name, kStateNames[i]}, (usage.*counts).by_state[i]);
    }
  }
}

void AddPartitions(const usage::Cluster& cluster, Exposition& out) {
  out.Start("slurmlens_partition_gpus");
  for (const PartitionUsage& usage : cluster.partitions())
    AddGpus(usage.partition.name, usage, out);
  out.Start("slurmlens_partition_cpus");
  AddByPartition(cluster, &usage::Resources::cpus, out);
  out.Start("slurmlens_partition_memory_bytes");
  AddByPartition(cluster, &usage::Resources::memory_bytes, out);
  out.Start("slurmlens_partition_nodes");
  for (const PartitionUsage& usage : cluster.partitions()) {
    for (size_t i = 0; i < usage::kNodeStateNames.size(); ++i)
      out.Add({usage.partition.name, usage::kNodeStateNames[i]}, usage.node_states[i]);
  }
}

void AddPartitionStates(const usage::Cluster& cluster, Exposition& out) {
  out.Start("slurmlens_partition_state");
  for (const PartitionUsage& usage : cluster.partitions()) {
    if (!usage.partition.state.empty())
      out.Add({usage.partition.name, ToLower(usage.partition.state)}, 1);
  }
}

void AddIdleGroups(const usage::Cluster& cluster, Exposition& out) {
  std::vector<std::pair<std::string_view, usage::ModelOffer>> offers;
  for (const PartitionUsage& usage : cluster.partitions()) {
    for (usage::ModelOffer& offer : OfferModels(cluster, &usage, 1))
      offers.emplace_back(usage.partition.name, std::move(offer));
  }
  const auto add = [&](KnownFamily family, uint32_t usage::ModelOffer::*figure) {
    out.Start(family);
    for (const auto& [partition, offer] : offers) out.Add({partition, offer.model}, offer.*figure);
  };
  add("slurmlens_partition_whole_idle_nodes", &usage::ModelOffer::whole_idle_nodes);
  add("slurmlens_partition_whole_node_idle_gpus", &usage::ModelOffer::idle_on_whole_nodes);
  add("slurmlens_partition_max_idle_gpus_on_node", &usage::ModelOffer::max_idle_on_node);
}

void AddNodes(const usage::Cluster& cluster, Exposition& out) {
  std::array<uint32_t, usage::kNodeStateNames.size()> with_gpus{};
  auto without = with_gpus;
  for (const usage::NodeUsage& node : cluster.nodes())
    ++(node.models.empty() ? without : with_gpus)[NodeStateIndex(node, /*closed=*/false)];
  out.Start("slurmlens_nodes");
  for (size_t i = 0; i < usage::kNodeStateNames.size(); ++i) {
    out.Add({"gpu", usage::kNodeStateNames[i]}, with_gpus[i]);
    out.Add({"cpu", usage::kNodeStateNames[i]}, without[i]);
  }
}

void AddOutages(const usage::Cluster& cluster, const View& view, Exposition& out) {
  std::map<std::string_view, uint64_t> counts;
  for (const std::string_view name : usage::kOutageClasses) counts[name] = 0;
  out.Start("slurmlens_node_down_since_timestamp_seconds");
  for (const usage::NodeUsage& usage : cluster.nodes()) {
    const Node& node = *usage.node;
    const std::string_view outage = usage::OutageOf(node);
    if (outage.empty()) continue;
    const std::string_view reason_class = usage::OutageClassOf(node.reason);
    ++counts[reason_class];
    if (view.node_series && node.reason_time)
      out.Add({node.name, outage, reason_class}, *node.reason_time);
  }
  out.Start("slurmlens_down_nodes");
  for (const auto& [reason_class, count] : counts) out.Add({reason_class}, count);
}

}  // namespace

std::string RenderCluster(usage::DataView data, const View& view) {
  if (!data.cluster() || !IsOpen(view.visibility.nodes)) return "";
  const usage::Cluster& cluster = *data.cluster();
  Exposition out;
  out.Start("slurmlens_gpus");
  for (const usage::ModelCounts& entry : cluster.total().models) {
    for (size_t i = 0; i < kStateNames.size(); ++i)
      out.Add({entry.model, kStateNames[i]}, entry.gpus.by_state[i]);
  }
  AddNodes(cluster, out);
  if (IsOpen(view.visibility.partitions)) {
    AddPartitions(cluster, out);
    AddPartitionStates(cluster, out);
    AddIdleGroups(cluster, out);
  }
  if (view.node_series) {
    out.Start("slurmlens_node_gpus");
    for (const usage::NodeUsage& usage : cluster.nodes()) AddGpus(usage.node->name, usage, out);
  }
  AddOutages(cluster, view, out);
  if (view.legacy) AddLegacyNodes(cluster, view, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
