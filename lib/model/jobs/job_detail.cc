#include "model/jobs/job_detail.h"

#include <absl/container/flat_hash_map.h>

namespace slurmlens {

// `squeue` sorts a job's nodes by name, while `scontrol` keeps Slurm's order.
std::vector<Placement> PlacementTable::Of(const Job& job) const {
  const auto found =
      std::ranges::lower_bound(jobs, job.raw_id, {}, [](const auto& entry) { return entry.first; });
  // A name with a line break can imitate the rest of scontrol's record.
  if (job.name.view().find_first_of("\r\n") != std::string_view::npos || found == jobs.end() ||
      found->first != job.raw_id || found->second.size() != job.nodes.size()) {
    return {};
  }
  absl::flat_hash_map<std::string_view, const Placement*> by_node;
  for (const Placement& placement : found->second) by_node[placement.node] = &placement;
  std::vector<Placement> ordered;
  for (const std::string_view node : job.nodes) {
    const auto placement = by_node.extract(node);
    if (!placement) return {};
    ordered.push_back(*placement.mapped());
  }
  return ordered;
}

}  // namespace slurmlens
