#pragma once

// A topology as the parts that a job may not straddle: unconnected trees, or blocks.

#include <string_view>
#include <vector>

#include "fit/state/node_set.h"
#include "model/site/topology.h"

namespace slurmlens::fit {

struct Inventory;

struct Network {
  static constexpr uint32_t kNoPart = UINT32_MAX;

  bool restricts() const { return !parts.empty(); }
  bool has_blocks() const { return !blocks_joined.empty(); }

  bool is_known = true;
  std::vector<std::vector<NodeId>> parts;  // Each ascending. Empty if any nodes may go together.
  std::vector<uint32_t> part_of;           // By node.
  uint32_t block_size = 0;                 // Of the smallest, in nodes.
  // For each size of block, how many neighbouring parts make one. It ascends from 1.
  std::vector<uint32_t> blocks_joined;
};

// `topologies` may be null. The inventory must have its nodes.
Network MakeNetwork(const Inventory& inventory, const Topologies* topologies,
                    const std::string& name);

}  // namespace slurmlens::fit
