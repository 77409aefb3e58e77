#include "usage/unused_totals.h"

#include "usage/job_gpus.h"

namespace slurmlens::usage {
namespace {

void AddByModel(const JobGpuUse& use, size_t position, const Cluster& cluster,
                UnusedTotals& totals) {
  const JobGpuUse::OnNode& gpus = use.by_node[position];
  GpuSet rest = gpus.measured;
  const auto add = [&](std::string_view model, GpuSet of_model) {
    if ((rest & of_model) == 0) return;
    totals.partitions[{use.job->partitions[0], model}] += CountOf(gpus.unused & rest & of_model);
    rest &= ~of_model;
  };
  if (const NodeUsage* usage = cluster.FindNode(use.job->nodes[position])) {
    const Node& node = *usage->node;
    if (usage->models.size() == 1) return add(usage->models[0].model, rest);
    for (size_t i = 0; i < node.held_gpus.size() && !use.lacks_order; ++i)
      add(ModelOf(node, node.gpus[i], cluster.rules()), node.held_gpus[i]);
  }
  add(kUnknownModel, rest);
}

}  // namespace

UnusedTotals SumUnused(const GpuUse& use, const Cluster& cluster) {
  UnusedTotals totals;
  for (const JobGpuUse& one : use.jobs) {
    if (one.measured == 0) continue;
    const Job& job = *one.job;
    totals.users[job.user] += one.unused;
    if (!job.account.empty()) totals.accounts[job.account] += one.unused;
    for (size_t i = 0; i < one.by_node.size() && !job.partitions.empty(); ++i)
      AddByModel(one, i, cluster, totals);
  }
  return totals;
}

}  // namespace slurmlens::usage
