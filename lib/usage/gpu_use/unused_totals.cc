#include "usage/gpu_use/unused_totals.h"

#include "usage/counting/job_gpus.h"

namespace slurmlens::usage {
namespace {

void AddByModel(const JobGpuUse& use, const JobGpuUse::OnNode& gpus, UnusedTotals& totals) {
  GpuSet rest = gpus.measured;
  const auto add = [&](std::string_view model, GpuSet of_model) {
    if ((rest & of_model) == 0) return;
    totals.partitions[{use.job->partitions[0], model}] += CountOf(gpus.unused & rest & of_model);
    rest &= ~of_model;
  };
  for (const auto& [model, of_model] : gpus.node->models) {
    if (!use.lacks_order || gpus.node->models.size() == 1) add(model, of_model);
  }
  add(kUnknownModel, rest);
}

}  // namespace

UnusedTotals SumUnused(const GpuUse& use) {
  UnusedTotals totals;
  for (const JobGpuUse& one : use.jobs) {
    if (one.measured == 0) continue;
    const Job& job = *one.job;
    totals.users[job.user] += one.unused;
    if (!job.account.empty()) totals.accounts[job.account] += one.unused;
    for (const JobGpuUse::OnNode& gpus : one.by_node) {
      if (gpus.measured != 0 && !job.partitions.empty()) AddByModel(one, gpus, totals);
    }
  }
  return totals;
}

}  // namespace slurmlens::usage
