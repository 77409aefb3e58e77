#include "usage/gpu_use/gpu_holders.h"

#include "usage/gpu_use/gpu_indices.h"

namespace slurmlens::usage {

namespace {

GpuHolders::NodeFacts FactsOf(const NodeUsage& usage, const CountingRules& rules) {
  const Node& node = *usage.node;
  GpuHolders::NodeFacts facts{
      .name = node.name,
      .held = HeldGpus(node),
      .total = static_cast<uint32_t>(usage.gpus.total()),
      .allocated = static_cast<uint32_t>(usage.gpus[State::kAllocated]),
      .has_slices = std::ranges::any_of(node.gpus, IsSlice, &NodeGpus::type),
      .has_several_gres = HasSeveralGres(node)};
  if (usage.models.size() == 1) {
    facts.models.emplace_back(usage.models[0].model, ~GpuSet{0});
    return facts;
  }
  for (size_t i = 0; i < node.held_gpus.size(); ++i)
    facts.models.emplace_back(ModelOf(node, node.gpus[i], rules), node.held_gpus[i]);
  return facts;
}

}  // namespace

GpuHolders::GpuHolders(std::shared_ptr<const JobTable> jobs, const Cluster& cluster)
    : table_(std::move(jobs)),
      allocated_gpus_(cluster.total().gpus[State::kAllocated]),
      host_names_(cluster) {
  nodes_.reserve(cluster.nodes().size());
  for (const NodeUsage& node : cluster.nodes()) nodes_.push_back(FactsOf(node, cluster.rules()));
  // A table keeps each text once, so equal places are equal names.
  absl::flat_hash_map<const char*, uint32_t> positions;
  for (const Job& job : table_->jobs) {
    if (!HoldsResources(job)) continue;
    const bool has_shards = job.gpus == 0 && job.resources->shards > 0;
    if (!has_shards && !MayHoldGpus(job)) continue;
    holders_.push_back({&job, RunKey::Of(job), job.gpus, static_cast<uint32_t>(node_lists_.size()),
                        has_shards, job.phase == Phase::kSuspended || job.state == "STOPPED",
                        job.state == "RUNNING"});
    for (const std::string_view name : job.nodes) {
      const auto [position, is_new] = positions.try_emplace(name.data());
      if (is_new) {
        const NodeUsage* node = cluster.FindNode(name);
        position->second = node == nullptr ? kUnknownNode : node - cluster.nodes().data();
      }
      node_lists_.push_back(position->second);
    }
  }
}

}  // namespace slurmlens::usage
