#include "usage/idle_nodes.h"

namespace slurmlens::usage {
namespace {

GpuKind KindOf(const Node& node, const NodeGpus& gpus, const CountingRules& rules) {
  GpuKind kind{.model = ModelOf(node, gpus, rules), .gres = gpus.gres, .type = gpus.type};
  for (const std::string& feature : node.features) {
    if (gpus.type.empty() && kind.feature.empty() && EqualsIgnoringCase(feature, kind.model))
      kind.feature = feature;
  }
  return kind;
}

}  // namespace

std::vector<IdleNodesOfKind> ListIdleNodes(std::span<const NodeUsage* const> nodes,
                                           const CountingRules& rules) {
  std::vector<IdleNodesOfKind> lists(1);
  for (const NodeUsage* node : nodes) {
    if (node->free_state != State::kIdle || node->cpus[State::kIdle] == 0) continue;
    IdleNode idle{
        .node = node,
        .memory_bytes = node->memory_bytes[State::kIdle],
        .cpus = static_cast<uint32_t>(node->cpus[State::kIdle]),
        .gpus = static_cast<uint32_t>(node->gpus[State::kIdle] + node->gpus[State::kStranded]),
        .cpus_per_unit = node->cpus_per_unit,
        .in_use = node->cpus[State::kAllocated] > 0 || node->gpus[State::kAllocated] > 0 ||
                  node->memory_bytes[State::kAllocated] > 0,
        .has_owner = !node->details->owner.empty()};
    lists[0].idle_nodes.push_back(idle);
    for (const NodeGpus& gpus : node->node->gpus) {
      idle.gpus_of_kind = gpus.total - gpus.allocated;
      if (idle.gpus_of_kind == 0) continue;
      const GpuKind kind = KindOf(*node->node, gpus, rules);
      auto list = std::ranges::find(lists, kind, &IdleNodesOfKind::kind);
      if (list == lists.end()) list = lists.insert(list, {kind});
      list->idle_nodes.push_back(idle);
    }
  }
  return lists;
}

}  // namespace slurmlens::usage
