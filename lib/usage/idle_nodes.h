#pragma once

// The nodes on which a job could start, packed so that a search need not visit the nodes
// themselves.

#include <span>
#include <string_view>
#include <vector>

#include "usage/node_usage.h"

namespace slurmlens::usage {

// The GPUs that one set of `sbatch` flags selects. All empty for a job without GPUs.
struct GpuKind {
  std::string_view model;
  std::string_view gres;     // Its name.
  std::string_view type;     // For --gres, unless they are untyped.
  std::string_view feature;  // For --constraint, if that names the model.

  bool operator==(const GpuKind&) const = default;
};

// What is free on one node. GPUs that lack only their default memory are among it.
struct IdleNode {
  const NodeUsage* node;
  uint64_t memory_bytes;
  uint32_t cpus;
  uint32_t gpus;
  uint32_t gpus_of_kind;
  uint32_t cpus_per_unit;
  bool in_use;  // Something on it is allocated.
  bool has_owner;
};

struct IdleNodesOfKind {
  GpuKind kind;
  std::vector<IdleNode> idle_nodes;
};

// First those for a job without GPUs, then those for each kind of idle GPU. Each keeps the order of
// `nodes`, and points into them.
std::vector<IdleNodesOfKind> ListIdleNodes(std::span<const NodeUsage* const> nodes,
                                           const CountingRules& rules);

}  // namespace slurmlens::usage
