#include <map>

#include "metrics/parts.h"
#include "usage/node_outage.h"

namespace slurmlens::metrics {
namespace {

using usage::kStateNames;
using usage::PartitionUsage;

// `owner` is a node or partition.
void AddGpus(std::string_view owner, const usage::Resources& resources, Exposition& out) {
  for (const usage::ModelCounts& entry : resources.models) {
    for (size_t i = 0; i < kStateNames.size(); ++i) {
      out.Add({owner, entry.model, kStateNames[i]}, entry.gpus.by_state[i]);
    }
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
  out.Gauge("slurmlens_partition_gpus",
            "GPUs by state. A node counts in each of its partitions, so do not sum over them.",
            {"partition", "gpu_model", "state"});
  for (const PartitionUsage& usage : cluster.partitions())
    AddGpus(usage.partition.name, usage, out);
  out.Gauge("slurmlens_partition_cpus", "CPUs by state.", {"partition", "state"});
  AddByPartition(cluster, &usage::Resources::cpus, out);
  out.Gauge("slurmlens_partition_memory_bytes", "Memory by state.", {"partition", "state"});
  AddByPartition(cluster, &usage::Resources::memory_bytes, out);
  out.Gauge("slurmlens_partition_nodes", "Nodes by state.", {"partition", "state"});
  for (const PartitionUsage& usage : cluster.partitions()) {
    for (size_t i = 0; i < usage::kNodeStateNames.size(); ++i) {
      out.Add({usage.partition.name, usage::kNodeStateNames[i]}, usage.node_states[i]);
    }
  }
}

void AddOutages(const usage::Cluster& cluster, const View& view, Exposition& out) {
  std::map<std::string_view, uint64_t> counts;
  for (const std::string_view name : usage::kOutageClasses) counts[name] = 0;
  out.Gauge("slurmlens_node_down_since_timestamp_seconds",
            "When the reason of a node that is down or drained was set.",
            {"node", "state", "reason_class"});
  for (const usage::NodeUsage& usage : cluster.nodes()) {
    const Node& node = *usage.node;
    const std::string_view outage = usage::OutageOf(node);
    if (outage.empty()) continue;
    const std::string_view reason_class = usage::OutageClassOf(node.reason);
    ++counts[reason_class];
    if (view.node_series && node.reason_time)
      out.Add({node.name, outage, reason_class}, *node.reason_time);
  }
  out.Gauge("slurmlens_down_nodes", "Nodes that are down or drained.", {"reason_class"});
  for (const auto& [reason_class, count] : counts) out.Add({reason_class}, count);
}

}  // namespace

std::string RenderCluster(const usage::Analysis& data, const View& view) {
  if (!data.cluster || !IsOpen(view.visibility.nodes)) return "";
  const usage::Cluster& cluster = *data.cluster;
  Exposition out;
  out.Gauge("slurmlens_gpus", "GPUs in the cluster. Each is in exactly one state.",
            {"gpu_model", "state"});
  for (const usage::ModelCounts& entry : cluster.total().models) {
    for (size_t i = 0; i < kStateNames.size(); ++i) {
      out.Add({entry.model, kStateNames[i]}, entry.gpus.by_state[i]);
    }
  }
  if (IsOpen(view.visibility.partitions)) AddPartitions(cluster, out);
  if (view.node_series) {
    out.Gauge("slurmlens_node_gpus", "GPUs of a node by state.", {"node", "gpu_model", "state"});
    for (const usage::NodeUsage& usage : cluster.nodes()) AddGpus(usage.node->name, usage, out);
  }
  AddOutages(cluster, view, out);
  if (view.legacy) AddLegacyNodes(cluster, view, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
