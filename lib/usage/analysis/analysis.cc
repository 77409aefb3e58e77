#include "usage/analysis/analysis.h"

#include "usage/counting/linear_gpus.h"

namespace slurmlens::usage {
namespace {

std::shared_ptr<const Cluster> ClusterOf(const Snapshot& data, const CountingRules& rules,
                                         const Analysis& previous) {
  if (!data.jobs || !data.layout.config || !data.layout.config->scheduling.allocates_nodes) {
    return previous.cluster && previous.cluster->IsOf(data.nodes.get(), data.layout)
               ? previous.cluster
               : std::make_shared<Cluster>(data.nodes, data.layout, rules);
  }
  const Snapshot& last = previous.snapshot;
  if (last.nodes == data.nodes && last.jobs == data.jobs && last.layout == data.layout)
    return previous.cluster;
  return std::make_shared<Cluster>(
      std::make_shared<NodeTable>(WithGpusOfJobs(*data.nodes, *data.jobs)), data.layout, rules);
}

Analysis Sum(Snapshot snapshot, const CountingRules& rules, const Analysis& previous) {
  Analysis next{.snapshot = std::move(snapshot), .rules = rules};
  const Snapshot& data = next.snapshot;
  if (data.nodes) next.cluster = ClusterOf(data, rules, previous);
  if (!data.jobs) return next;

  // The queue takes only the models of GPUs from the nodes, and those outlast a refresh.
  if (previous.queue && data.jobs == previous.snapshot.jobs &&
      (previous.queue->knows_nodes || !next.cluster)) {
    next.queue = previous.queue;
    next.gap = previous.gap;
    next.gap_refreshes = previous.gap_refreshes;
    return next;
  }
  next.queue = std::make_shared<Queue>(data.jobs, next.cluster.get(), rules);
  const ByPhase& gpus = next.queue->totals.cluster.all.gpus;
  // Nodes kept from before a failed refresh still show the GPUs of jobs that have since ended.
  const bool comparable = next.cluster && data.health(SourceId::kNodes).status.ok();
  if (comparable && next.cluster->whole_gpus_allocated() > gpus.running + gpus.suspended) {
    next.gap = next.cluster->whole_gpus_allocated() - gpus.running - gpus.suspended;
    next.gap_refreshes = std::min(previous.gap_refreshes + 1, rules.refreshes_before_gap_warning);
  }
  return next;
}

// New nodes alone wait for the jobs, which are read straight after them.
std::shared_ptr<const GpuUse> GpuUseOf(const Analysis& next, const Analysis& previous) {
  const Snapshot& data = next.snapshot;
  const Snapshot& before = previous.snapshot;
  if (!next.cluster || !next.queue || !data.health(SourceId::kGpuUsage).enabled) return nullptr;
  const bool has_wanted_indices =
      previous.gpu_use && previous.gpu_use->lacks_indices && data.gpu_indices != before.gpu_indices;
  if (previous.gpu_use && data.jobs == before.jobs && !has_wanted_indices &&
      data.gpu_measurements == before.gpu_measurements && data.layout.nodes == before.layout.nodes)
    return previous.gpu_use;
  return std::make_shared<GpuUse>(JoinGpuUse(data, *next.cluster, previous.gpu_use.get()));
}

}  // namespace

Analysis Analyze(Snapshot snapshot, const CountingRules& rules, const Analysis& previous) {
  Analysis next = Sum(std::move(snapshot), rules, previous);
  next.gpu_use = GpuUseOf(next, previous);
  next.on_demand = previous.on_demand->KeptFor(next);
  return next;
}

}  // namespace slurmlens::usage
