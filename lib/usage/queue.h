#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "usage/job_index.h"
#include "usage/queue_totals.h"

namespace slurmlens::usage {

// Jobs that share a value of one field, in the table's order.
class JobGroups {
 public:
  void Add(std::string_view key, const Job& job) { groups_[key].push_back(&job); }
  std::span<const Job* const> operator[](std::string_view key) const;

 private:
  absl::flat_hash_map<std::string_view, std::vector<const Job*>> groups_;
};

// The sums and indexes over one reading of the jobs. It keeps the table alive.
struct Queue {
  // `cluster` may be null, and is not kept.
  Queue(std::shared_ptr<const JobTable> table, const Cluster* cluster, const CountingRules& rules);

  JobIndex index;
  QueueTotals totals;
  JobGroups by_user;
  JobGroups by_account;
  JobGroups by_partition;
  JobGroups by_node;
  bool knows_nodes;  // Models of GPUs were told with the help of a cluster.
};

}  // namespace slurmlens::usage
