#include "usage/node_usage.h"

namespace slurmlens::usage {
namespace {

constexpr std::string_view kWorkingStates[] = {"IDLE", "MIXED", "ALLOCATED"};
constexpr std::string_view kUnavailableFlags[] = {
    "DRAIN", "FAIL", "MAINTENANCE", "COMPLETING", "REBOOT_ISSUED", "INVALID_REG", "BLOCKED"};
constexpr std::string_view kPoweredDownFlags[] = {"POWERED_DOWN", "POWERING_DOWN", "POWERING_UP"};

template <typename Flags>
bool HasAny(const Node& node, const Flags& flags) {
  return std::ranges::any_of(node.flags, [&](const auto& flag) { return Contains(flags, flag); });
}

State FreeState(const Node& node) {
  const bool powered_down = HasAny(node, kPoweredDownFlags) ||
                            (node.state == "IDLE" && Contains(node.flags, "POWER_DOWN"));
  if (!Contains(kWorkingStates, node.state) || HasAny(node, kUnavailableFlags) ||
      (Contains(node.flags, "NOT_RESPONDING") && !powered_down)) {
    return State::kUnavailable;
  }
  if (Contains(node.flags, "RESERVED")) return State::kReserved;
  if (powered_down) return State::kPoweredDown;
  return Contains(node.flags, "PLANNED") ? State::kPlanned : State::kIdle;
}

// Anything above `usable` that is not allocated is unavailable to jobs.
Counts Divide(uint64_t total, uint64_t usable, uint64_t allocated, State free_state) {
  allocated = std::min(allocated, total);
  usable = std::clamp(usable, allocated, total);
  Counts counts;
  counts[State::kAllocated] = allocated;
  counts[free_state] = usable - allocated;
  counts[State::kUnavailable] += total - usable;
  return counts;
}

}  // namespace

NodeUsage CountNode(const Node& node, const NodeDetails& details, const CountingRules& rules,
                    bool tracks_memory) {
  NodeUsage usage;
  usage.node = &node;
  usage.details = &details;
  const State free_state = usage.free_state = FreeState(node);
  const uint64_t usable_cpus =
      node.state == "ALLOCATED" ? 0 : details.effective_cpus.value_or(node.cpus);
  const uint64_t usable_memory =
      node.memory_bytes - std::min(node.memory_bytes, details.system_memory_bytes);
  usage.cpus = Divide(node.cpus, usable_cpus, node.allocated_cpus, free_state);
  usage.memory_bytes =
      Divide(node.memory_bytes, usable_memory, node.allocated_memory_bytes, free_state);

  const bool stranded =
      usage.available() &&
      (usage.cpus[free_state] == 0 || (tracks_memory && usage.memory_bytes[free_state] == 0));
  for (const NodeGpus& gpus : node.gpus) {
    const std::string_view model = gpus.type.empty() ? rules.ModelAmong(node.features) : gpus.type;
    usage.AddGpus(
        model.empty() ? kUntypedModel : model,
        Divide(gpus.total, gpus.total, gpus.allocated, stranded ? State::kStranded : free_state));
  }
  return usage;
}

}  // namespace slurmlens::usage
