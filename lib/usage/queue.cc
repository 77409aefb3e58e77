#include "usage/queue.h"

namespace slurmlens::usage {

std::span<const Job* const> JobGroups::operator[](std::string_view key) const {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return {};
  return group->second;
}

Queue::Queue(std::shared_ptr<const JobTable> table, const Cluster* cluster,
             const CountingRules& rules)
    : index(std::move(table)),
      totals(SumQueue(index.table(), cluster, rules)),
      knows_nodes(cluster != nullptr) {
  for (const Job& job : index.table().jobs) {
    by_user.Add(job.user, job);
    by_account.Add(job.account, job);
    for (const std::string_view partition : job.partitions) by_partition.Add(partition, job);
    for (const std::string_view node : job.nodes) by_node.Add(node, job);
  }
}

}  // namespace slurmlens::usage
