#pragma once

// Chooses a job's nodes from those that have room.

#include <optional>
#include <span>
#include <vector>

#include "fit/limits/broken_limits.h"
#include "fit/placement/constraint.h"
#include "fit/placement/shape.h"

namespace slurmlens::fit {

// Nodes that can each take the same share.
struct NodeGroup {
  NodeAllocation most;
  NodeResources need;  // For the least share, where groups differ by that.
  NodeSet nodes;
};

// The nodes that have room, as far as they have been looked at.
struct NodeGroups {
  explicit NodeGroups(const Inventory& inventory) : seen(inventory.NoNodes()), all(seen) {}

  // Looks at those of `nodes` that are new. `measure` returns a node's largest share and its need.
  template <typename Measure>
  const NodeGroups& Cover(const NodeSet& nodes, Measure measure) {
    if (seen.Includes(nodes)) return *this;
    NodeGroup* last = nullptr;
    (nodes - seen).ForEach([&](NodeId id) {
      const auto [most, need] = measure(id);
      if (!most) return;
      if (last == nullptr || last->most != most || last->need != need) last = &GroupOf(most, need);
      last->nodes.Add(id);
      all.Add(id);
    });
    seen |= nodes;
    return *this;
  }

  // The same where `alike` gives the nodes that measure as one does. It looks at one of those.
  template <typename Measure, typename Alike>
  const NodeGroups& CoverAlike(const NodeSet& nodes, Measure measure, Alike alike) {
    if (seen.Includes(nodes)) return *this;
    NodeSet left = nodes - seen;
    while (const std::optional<NodeId> id = left.first()) {
      const NodeSet same = left & alike(*id);
      left -= same;
      const auto [most, need] = measure(*id);
      if (!most) continue;
      GroupOf(most, need).nodes |= same;
      all |= same;
    }
    seen |= nodes;
    return *this;
  }

  NodeGroup& GroupOf(NodeAllocation most, const NodeResources& need);

  NodeSet seen;
  NodeSet all;
  std::deque<NodeGroup> groups;
};

struct NodeSelection {
  std::vector<NodeId> nodes;
  std::vector<NodeAllocation> allocations;  // Of each node.
};

// Where a job may be.
struct NodeScope {
  const NodeSet& nodes;
  std::span<const NodeId> required;
  std::span<const CountedNodes> counted;
  const Network* network = nullptr;  // Null if any nodes may go together.
  uint32_t segment = 0;
};

// As few nodes as will do, or nothing. It takes the largest shares first; among equal ones, the
// earlier group and the tighter node.
std::optional<NodeSelection> SelectNodes(const Shape& shape, std::vector<const NodeGroup*> groups,
                                         const NodeScope& scope);

// What a job would count towards limits there. It points into `placement`.
Demand DemandOf(const Inventory& inventory, const PartitionPolicy& partition,
                const Request& request, const Shape& shape, const NodeSelection& selection);

// The job's share of each of `nodes` nodes, were they all alike.
NodeAllocation EvenAllocation(const Shape& shape, uint64_t nodes);

}  // namespace slurmlens::fit
