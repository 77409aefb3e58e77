#include <map>

#include "metrics/parts.h"
#include "usage/gpu_use/unused_totals.h"

namespace slurmlens::metrics {
namespace {

// By name. Beyond the limit, those with the fewest are summed.
void AddByName(const absl::flat_hash_map<std::string_view, uint64_t>& totals, Exposition& out) {
  std::vector<std::pair<std::string_view, uint64_t>> rows(totals.begin(), totals.end());
  std::ranges::sort(rows);
  if (rows.size() > kMaxUsers)
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  uint64_t rest = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    i < kMaxUsers ? out.Add({rows[i].first}, rows[i].second) : void(rest += rows[i].second);
  if (rows.size() > kMaxUsers) out.Add({kOtherLabel}, rest);
}

}  // namespace

std::string RenderGpuUse(usage::DataView data, const View& view) {
  const usage::GpuUse* use = data.measured_use();
  const usage::Visibility& visibility = view.visibility;
  if (use == nullptr || !visibility.shows_job_totals()) return "";
  Exposition out;
  out.Start("slurmlens_measured_gpus");
  out.Add({}, use->measured);
  out.Start("slurmlens_unmeasured_gpus");
  out.Add({}, use->unmeasured);
  if (IsOpen(visibility.nodes)) {
    out.Start("slurmlens_mismatched_gpu_nodes");
    out.Add({}, use->mismatched_nodes.size());
  }
  const usage::UnusedTotals totals = SumUnused(*use);
  if (IsOpen(visibility.partitions) && IsOpen(visibility.nodes)) {
    out.Start("slurmlens_partition_unused_gpus");
    for (const auto& [labels, gpus] : std::map(totals.partitions.begin(), totals.partitions.end()))
      out.Add({labels.first, labels.second}, gpus);
  }
  if (IsOpen(visibility.jobs)) {
    out.Start("slurmlens_user_unused_gpus");
    AddByName(totals.users, out);
    out.Start("slurmlens_account_unused_gpus");
    AddByName(totals.accounts, out);
  }
  return std::move(out).Finish();
}

std::string RenderJobGpus(usage::DataView data, const View& view) {
  if (!view.job_series || !data.queue() || !data.gpu_indices() || !IsOpen(view.visibility.jobs) ||
      !view.visibility.shows_job_totals())
    return "";
  Exposition out;
  out.Start("slurmlens_job_gpu_info");
  for (const Job& job : data.queue()->index.table().jobs) {
    const JobGpuIndices* indices =
        HoldsResources(job) ? data.gpu_indices()->Find(RunKey::Of(job)) : nullptr;
    if (indices == nullptr) continue;
    const std::string id = ToString(job.id);
    const std::string partition = Join(job.partitions, ",");
    for (size_t i = 0; i < indices->size(); ++i) {
      ForEachIndex((*indices)[i], [&](uint32_t index) {
        out.Add({job.nodes[i], std::to_string(index), id, job.user, job.account, partition}, 1);
      });
    }
  }
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
