#pragma once

// The language of `sbatch --constraint`.

#include <functional>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "fit/state/node_set.h"

namespace slurmlens::fit {

// Some of a job's nodes must be from this set: "fast*2".
struct CountedNodes {
  NodeSet nodes;
  uint64_t count = 0;
};

struct Constraint {
  // All of a job's nodes are from one of these. Only "[a|b]" gives several. No two are equal.
  std::vector<NodeSet> choices;
  std::vector<CountedNodes> counted;
};

// Like Slurm it reads from left to right, so "a|b&c" is "(a|b)&c". An empty text allows `all`.
// Fails with INVALID_ARGUMENT for bad syntax.
absl::StatusOr<Constraint> ReadConstraint(
    std::string_view text, const NodeSet& all,
    const std::function<NodeSet(std::string_view feature)>& nodes_with);

}  // namespace slurmlens::fit
