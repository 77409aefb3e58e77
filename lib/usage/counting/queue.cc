#include "usage/counting/queue.h"

namespace slurmlens::usage {

// Counts first, as lists that grow would take half as much memory again.
template <typename KeysOf>
void JobGroups::Fill(std::span<const Job> jobs, KeysOf keys_of) {
  for (const Job& job : jobs) {
    for (const std::string_view key : keys_of(job)) ++groups_[key].size;
  }
  size_t total = 0;
  for (auto& [key, group] : groups_) {
    group.start = total;
    total += std::exchange(group.size, 0);
  }
  positions_.resize(total);
  for (const Job& job : jobs) {
    for (const std::string_view key : keys_of(job)) {
      Extent& group = groups_[key];
      positions_[group.start + group.size++] = static_cast<uint32_t>(&job - table_);
    }
  }
}

JobGroups::JobGroups(std::span<const Job> jobs, CompactText Job::*name) : table_(jobs.data()) {
  Fill(jobs, [name](const Job& job) { return std::array{job.*name}; });
}

JobGroups::JobGroups(std::span<const Job> jobs, CompactNames Job::*names) : table_(jobs.data()) {
  Fill(jobs, [names](const Job& job) { return job.*names; });
}

JobGroup JobGroups::operator[](std::string_view key) const {
  const auto group = groups_.find(key);
  if (group == groups_.end()) return {};
  return {table_, std::span(positions_).subspan(group->second.start, group->second.size)};
}

Queue::Queue(std::shared_ptr<const JobTable> table, const Cluster* cluster,
             const CountingRules& rules)
    : index(std::move(table)),
      totals(SumQueue(index.table(), cluster, rules)),
      by_user(index.table().jobs, &Job::user),
      by_partition(index.table().jobs, &Job::partitions),
      by_node(index.table().jobs, &Job::nodes),
      knows_nodes(cluster != nullptr) {}

}  // namespace slurmlens::usage
