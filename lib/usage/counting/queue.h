#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "usage/counting/job_index.h"
#include "usage/counting/queue_totals.h"

namespace slurmlens::usage {

// Some jobs of a table, in its order. Reads as a range of const Job*, and holds positions, which
// take half the memory.
class JobGroup {
 public:
  struct Iterator {
    const Job* operator*() const { return table + *position; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;

    const Job* table;
    const uint32_t* position;
  };

  JobGroup() = default;
  JobGroup(const Job* table, std::span<const uint32_t> positions)
      : table_(table), positions_(positions) {}

  Iterator begin() const { return {table_, positions_.data()}; }
  Iterator end() const { return {table_, positions_.data() + positions_.size()}; }
  size_t size() const { return positions_.size(); }
  bool empty() const { return positions_.empty(); }

 private:
  const Job* table_ = nullptr;
  std::span<const uint32_t> positions_;
};

// Jobs that share a value of one field.
class JobGroups {
 public:
  // Groups `jobs` by a name, or by each name of a list.
  JobGroups(std::span<const Job> jobs, CompactText Job::*name);
  JobGroups(std::span<const Job> jobs, CompactNames Job::*names);

  JobGroup operator[](std::string_view key) const;

 private:
  struct Extent {
    size_t start = 0;  // In positions_.
    size_t size = 0;
  };

  template <typename KeysOf>
  void Fill(std::span<const Job> jobs, KeysOf keys_of);

  const Job* table_;
  absl::flat_hash_map<std::string_view, Extent> groups_;
  std::vector<uint32_t> positions_;  // One group after another.
};

// The sums and indexes over one reading of the jobs. It keeps the table alive.
struct Queue {
  // `cluster` may be null, and is not kept.
  Queue(std::shared_ptr<const JobTable> table, const Cluster* cluster, const CountingRules& rules);

  JobIndex index;
  QueueTotals totals;
  JobGroups by_user;
  JobGroups by_partition;
  JobGroups by_node;
  bool knows_nodes;  // Models of GPUs were told with the help of a cluster.
};

}  // namespace slurmlens::usage
