#include "usage/idle_nodes.h"

namespace slurmlens::usage {
namespace {

GpuKind KindOn(const Node& node, std::string_view model) {
  for (const NodeGpus& gpus : node.gpus) {
    if (gpus.type == model) return {.model = model, .type = model};
  }
  for (const std::string& feature : node.features) {
    if (EqualsIgnoringCase(feature, model)) return {.model = model, .feature = feature};
  }
  return {.model = model};
}

}  // namespace

std::vector<IdleNodesOfKind> ListIdleNodes(std::span<const NodeUsage* const> nodes) {
  std::vector<IdleNodesOfKind> lists(1);
  for (const NodeUsage* node : nodes) {
    if (node->free_state != State::kIdle || node->cpus[State::kIdle] == 0) continue;
    IdleNode idle{.node = node,
                  .memory_bytes = node->memory_bytes[State::kIdle],
                  .cpus = static_cast<uint32_t>(node->cpus[State::kIdle]),
                  .gpus = static_cast<uint32_t>(node->gpus[State::kIdle]),
                  .in_use = node->cpus[State::kAllocated] > 0 ||
                            node->gpus[State::kAllocated] > 0 ||
                            node->memory_bytes[State::kAllocated] > 0,
                  .has_owner = !node->details->owner.empty()};
    lists[0].idle_nodes.push_back(idle);
    for (const ModelCounts& entry : node->models) {
      idle.gpus_of_kind = entry.gpus[State::kIdle];
      if (idle.gpus_of_kind == 0) continue;
      const GpuKind kind = KindOn(*node->node, entry.model);
      auto list = std::ranges::find(lists, kind, &IdleNodesOfKind::kind);
      if (list == lists.end()) list = lists.insert(list, {kind});
      list->idle_nodes.push_back(idle);
    }
  }
  return lists;
}

}  // namespace slurmlens::usage
