#pragma once

// Which nodes have room for one shape. Each node is looked at once, whatever the number of
// partitions, accounts and QOS that are tried.

#include <map>

#include "fit/placement/free_resources.h"
#include "fit/placement/selection.h"

namespace slurmlens::fit {

class NodeSearch {
 public:
  NodeSearch(const Inventory& inventory, const Shape& shape, const Sharing& sharing, int64_t now);
  NodeSearch(const NodeSearch&) = delete;

  const Shape& shape() const { return shape_; }
  const Sharing& sharing() const { return sharing_; }
  const FreeResourceFinder& finder() const { return finder_; }

  // Each covers at least `nodes`. A preemptor must outlive this.
  // Those that would have room if they were empty, grouped also by what the job would be given.
  const NodeGroups& Capable(const NodeSet& nodes);
  const NodeGroups& Idle(const NodeSet& nodes);
  const NodeGroups& Oversubscribed(const NodeSet& nodes);
  const NodeGroups& Preempting(const NodeSet& nodes, const Preemptor& preemptor, bool with_grace);
  // By node: when it has room for `share`.
  std::span<const int64_t> FreeAt(const NodeSet& nodes, NodeAllocation share,
                                  const Preemptor& preemptor);

 private:
  struct Times {
    NodeSet seen;
    std::vector<int64_t> free_at;
  };

  std::pair<NodeAllocation, NodeResources> MostIn(const std::optional<NodeResources>& room,
                                                  NodeId node) const;

  const Inventory& inventory_;
  const Shape shape_;
  const Sharing sharing_;
  const FreeResourceFinder finder_;
  std::vector<std::optional<std::pair<NodeAllocation, NodeResources>>> by_hardware_;
  NodeGroups capable_;
  NodeGroups idle_;
  NodeGroups oversubscribed_;
  std::map<std::pair<const Preemptor*, bool>, NodeGroups> preempting_;
  std::map<std::pair<const Preemptor*, NodeAllocation>, Times> times_;
};

}  // namespace slurmlens::fit
