#pragma once

// Shards, MPS, and GRES that are no GPUs.

#include "fit/state/inventory.h"
#include "model/site/counted_list.h"

namespace slurmlens::fit {

// How much of one kind a job could be given on a node.
struct GresOffered {
  uint64_t when_empty = 0;
  uint64_t now = 0;
};

GresOffered GresOn(const NodeState& node, const CountedItem& wanted, const Policy& policy);

// The nodes that have all of a request's other GRES and its --tmp.
struct GresNodes {
  GresNodes(const Inventory& inventory, std::span<const CountedItem> wanted, uint64_t tmp);

  // When it is sure to have them free: once its last job has ended.
  int64_t FreeAt(const Inventory& inventory, NodeId node) const;

  NodeSet when_empty;
  NodeSet now;
};

// What a job has of "shard" or "mps" on each of its nodes.
uint64_t SharesHeld(const Job& job, std::string_view name);

}  // namespace slurmlens::fit
