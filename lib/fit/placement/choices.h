#pragma once

// Which choices of a constraint such as "[rack1|rack2]" are tried in each partition.

#include <span>
#include <vector>

#include "fit/placement/constraint.h"
#include "fit/state/inventory.h"

namespace slurmlens::fit {

class Choices {
 public:
  // The arguments must outlive it.
  Choices(const Inventory& inventory, const Constraint& constraint);

  // The nodes of all choices.
  const NodeSet& any() const { return any_; }
  // Those that have nodes there, and at least one. Past a bound on the work of one request, only
  // those with the most unused nodes.
  std::span<const NodeSet* const> In(const PartitionPolicy& partition);
  bool has_skipped() const { return has_skipped_; }

 private:
  const Inventory& inventory_;
  const Constraint& constraint_;
  NodeSet any_;
  std::vector<std::vector<const NodeSet*>> by_partition_;  // Empty until it is asked for.
  size_t spare_work_;
  bool has_skipped_ = false;
};

}  // namespace slurmlens::fit
