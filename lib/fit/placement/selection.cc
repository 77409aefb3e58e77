#include "fit/placement/selection.h"

#include "fit/placement/network_choice.h"

namespace slurmlens::fit {
namespace {

class Selector {
 public:
  Selector(const Shape& shape, std::span<const NodeGroup* const> groups, const NodeScope& scope)
      : shape_(shape), groups_(groups), scope_(scope), left_(scope.nodes) {}

  std::optional<NodeSelection> SelectNodes() && {
    for (const NodeId node : scope_.required) {
      if (!TakeRequired(node)) return std::nullopt;
    }
    for (const CountedNodes& counted : scope_.counted) {
      const size_t goal = selection_.nodes.size() + counted.count;
      TakeWhile(&counted.nodes, [&] { return selection_.nodes.size() < goal; });
      if (selection_.nodes.size() < goal) return std::nullopt;
    }
    // Nodes that a job names or counts raise its number of nodes.
    const uint64_t max_nodes = std::max<uint64_t>(shape_.max_nodes(), selection_.nodes.size());
    TakeWhile(nullptr, [&] { return !IsEnough() && selection_.nodes.size() < max_nodes; });
    if (!IsEnough() || shape_.max_nodes() < shape_.min_nodes()) return std::nullopt;
    Trim(&NodeAllocation::tasks, shape_.tasks(), tasks_);
    Trim(&NodeAllocation::gpus, shape_.gpus(), gpus_);
    return std::move(selection_);
  }

 private:
  bool IsEnough() const {
    return selection_.nodes.size() >= shape_.min_nodes() && tasks_ >= shape_.tasks() &&
           gpus_ >= shape_.gpus();
  }

  void Take(NodeId node, NodeAllocation most) {
    selection_.nodes.push_back(node);
    selection_.allocations.push_back(most);
    tasks_ += most.tasks;
    gpus_ += most.gpus;
    left_.Remove(node);
  }

  bool TakeRequired(NodeId node) {
    if (!left_.Has(node)) return Contains(selection_.nodes, node);
    const auto group =
        std::ranges::find_if(groups_, [&](const NodeGroup* one) { return one->nodes.Has(node); });
    if (group != groups_.end()) Take(node, (*group)->most);
    return group != groups_.end();
  }

  void TakeWhile(const NodeSet* among, const auto& wanted) {
    for (const NodeGroup* group : groups_) {
      if (!wanted()) return;
      if (!group->nodes.Overlaps(left_)) continue;
      NodeSet nodes = group->nodes & left_;
      if (among != nullptr) nodes &= *among;
      nodes.While([&](NodeId node) {
        Take(node, group->most);
        return wanted();
      });
    }
  }

  // Takes what is too much off the last nodes.
  void Trim(uint32_t NodeAllocation::*part, uint64_t total, uint64_t taken) {
    const NodeAllocation least = shape_.least();
    for (auto share = selection_.allocations.rbegin();
         total > 0 && share != selection_.allocations.rend(); ++share) {
      const uint64_t cut = std::min<uint64_t>(taken - total, (*share).*part - least.*part);
      (*share).*part -= cut;
      taken -= cut;
      *share = shape_.Completed({share->tasks, shape_.gpus() == 0 ? least.gpus : share->gpus});
    }
  }

  const Shape& shape_;
  const std::span<const NodeGroup* const> groups_;
  const NodeScope& scope_;
  NodeSet left_;
  NodeSelection selection_;
  uint64_t tasks_ = 0;
  uint64_t gpus_ = 0;
};

void AddGpus(const GpuKind& kind, uint64_t count, Tres& tres) {
  tres.gres = kind.gres;
  tres.gpus += count;
  if (kind.type.empty()) return;
  if (tres.typed_gpus.empty() || tres.typed_gpus.back().type != kind.type)
    tres.typed_gpus.push_back({kind.type});
  tres.typed_gpus.back().count += count;
}

}  // namespace

NodeGroup& NodeGroups::GroupOf(NodeAllocation most, const NodeResources& need) {
  for (NodeGroup& group : groups) {
    if (group.most == most && group.need == need) return group;
  }
  return groups.emplace_back(NodeGroup{most, need, all - all});
}

std::optional<NodeSelection> SelectNodes(const Shape& shape, std::vector<const NodeGroup*> groups,
                                         const NodeScope& scope) {
  if (!scope.nodes.HasAtLeast(shape.min_nodes())) return std::nullopt;
  if (!shape.is_fixed()) {
    const auto part = [](uint32_t count, uint64_t total) {
      return total == 0 ? 1 : count / static_cast<double>(total);
    };
    std::ranges::stable_sort(groups, std::greater(), [&](const NodeGroup* group) {
      const double tasks = part(group->most.tasks, shape.tasks());
      const double gpus = part(group->most.gpus, shape.gpus());
      return std::pair(std::min(tasks, gpus), std::max(tasks, gpus));
    });
  }
  std::optional<NodeSelection> anywhere = Selector(shape, groups, scope).SelectNodes();
  if (!anywhere || scope.network == nullptr || anywhere->nodes.size() == 1) return anywhere;
  NodeSet with_room = scope.nodes - scope.nodes;
  for (const NodeGroup* group : groups) with_room |= group->nodes;
  const std::optional<NodeSet> together =
      NodesTogether(*scope.network, with_room & scope.nodes, scope.required, anywhere->nodes.size(),
                    scope.segment);
  if (!together) return std::nullopt;
  return Selector(shape, groups, {*together, scope.required, scope.counted}).SelectNodes();
}

Demand DemandOf(const Inventory& inventory, const PartitionPolicy& partition,
                const Request& request, const Shape& shape, const NodeSelection& selection) {
  Demand demand{.nodes = selection.nodes};
  demand.given.nodes = demand.asked.nodes = selection.nodes.size();
  for (size_t i = 0; i < selection.nodes.size(); ++i) {
    const NodeState& node = inventory.nodes[selection.nodes[i]];
    const auto [given, asked] = shape.GivenAndAsked(selection.allocations[i], node);
    for (const auto& [room, tres] :
         {std::pair(given, &demand.given), std::pair(asked, &demand.asked)}) {
      tres->cpus += room.cpus;
      tres->memory += room.memory;
      if (shape.kind() != nullptr && !(shape.exclusive() && tres == &demand.given))
        AddGpus(*shape.kind(), room.gpus, *tres);
    }
    // An exclusive job is given all of a node's GPUs, whatever it asks for.
    if (shape.exclusive()) {
      for (const GpusOfKind& gpus : node.gpus) AddGpus(*gpus.kind, gpus.total, demand.given);
    }
    demand.largest_allocation.cpus = std::max(demand.largest_allocation.cpus, given.cpus);
  }
  demand.largest_allocation.memory = shape.CappedMemory();
  for (Tres* tres : {&demand.given, &demand.asked}) {
    tres->other_gres = request.other_gres;
    tres->licenses = request.licenses;
    tres->billing = BillingOf(inventory.policy, partition, *tres);
  }
  demand.tasks = request.array_tasks;
  return demand;
}

NodeAllocation EvenAllocation(const Shape& shape, uint64_t nodes) {
  const auto part = [&](uint64_t total, uint32_t least) {
    return static_cast<uint32_t>(std::max<uint64_t>(DivideUp(total, nodes), least));
  };
  return shape.Completed(
      {part(shape.tasks(), shape.least().tasks), part(shape.gpus(), shape.least().gpus)});
}

}  // namespace slurmlens::fit
