#include "fit/placement/node_search.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kNodesAhead = 4;

template <typename T>
void Prefetch(std::span<const T> items) {
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t i = 0; i < bytes.size(); i += 64) __builtin_prefetch(&bytes[i]);
}

}  // namespace

NodeSearch::NodeSearch(const Inventory& inventory, const Shape& shape, const Sharing& sharing,
                       int64_t now)
    : inventory_(inventory),
      shape_(shape),
      sharing_(sharing),
      finder_(inventory, shape_, sharing_, now),
      by_hardware_(inventory.hardware_count),
      capable_(inventory),
      idle_(inventory),
      oversubscribed_(inventory) {}

std::pair<NodeAllocation, NodeResources> NodeSearch::MostIn(
    const std::optional<NodeResources>& room, NodeId node) const {
  return {room ? shape_.Most(*room, inventory_.nodes[node]) : NodeAllocation(), {}};
}

const NodeGroups& NodeSearch::Capable(const NodeSet& nodes) {
  const auto measure = [&](NodeId id) {
    auto& known = by_hardware_[inventory_.hardware[id]];
    if (!known) {
      NodeState empty = inventory_.nodes[id];
      empty.free = empty.total;
      NodeResources room = shape_.Whole(empty);
      // A job that Slurm may spread gets more nodes. For any other the limit is the better reason.
      if (!shape_.is_fixed() && sharing_.partition != nullptr)
        room.cpus = std::min(room.cpus, MaxCpusOn(*sharing_.partition->rules, empty));
      known.emplace(shape_.Most(room, empty), shape_.Need(shape_.least(), empty));
      if (shape_.exclusive()) known->second.gpus = empty.total.gpus;
    }
    return *known;
  };
  if (inventory_.hardware_nodes.empty()) return capable_.Cover(nodes, measure);
  return capable_.CoverAlike(
      nodes, measure, [&](NodeId id) -> auto& {
        return inventory_.hardware_nodes[inventory_.hardware[id]];
      });
}

const NodeGroups& NodeSearch::Idle(const NodeSet& nodes) {
  const auto measure = [&](NodeId id) { return MostIn(finder_.Idle(id), id); };
  return shape_.exclusive() ? idle_.Cover(nodes & inventory_.unused, measure)
                            : idle_.Cover(nodes, measure);
}

const NodeGroups& NodeSearch::Oversubscribed(const NodeSet& nodes) {
  return oversubscribed_.Cover(nodes,
                               [&](NodeId id) { return MostIn(finder_.Oversubscribed(id), id); });
}

const NodeGroups& NodeSearch::Preempting(const NodeSet& nodes, const Preemptor& preemptor,
                                         bool with_grace) {
  NodeGroups& groups = preempting_.try_emplace({&preemptor, with_grace}, inventory_).first->second;
  NodeSet possible = nodes & preemptor.nodes();
  if (shape_.exclusive()) possible -= preemptor.kept_nodes();
  return groups.Cover(possible, [&](NodeId id) {
    return MostIn(finder_.Preempting(id, preemptor, with_grace), id);
  });
}

std::span<const int64_t> NodeSearch::FreeAt(const NodeSet& nodes, NodeAllocation share,
                                            const Preemptor& preemptor) {
  Times& times = times_[{&preemptor, share}];
  if (times.free_at.empty())
    times = {inventory_.NoNodes(), std::vector(inventory_.nodes.size(), kNoEnd)};
  std::vector<NodeId> unseen;
  (nodes - times.seen).ForEach([&](NodeId id) { unseen.push_back(id); });
  for (size_t i = 0; i < unseen.size(); ++i) {
    // Most of the time would go to waiting for memory. A node must have come before its jobs can.
    if (i + 2 * kNodesAhead < unseen.size())
      Prefetch(std::span(&inventory_.nodes[unseen[i + 2 * kNodesAhead]], 1));
    if (i + kNodesAhead < unseen.size())
      Prefetch(std::span(inventory_.nodes[unseen[i + kNodesAhead]].jobs));
    times.free_at[unseen[i]] = finder_.FreeAt(unseen[i], share, preemptor);
  }
  times.seen |= nodes;
  return times.free_at;
}

}  // namespace slurmlens::fit
