#include "usage/counting/node_usage.h"

namespace slurmlens::usage {
namespace {

constexpr std::string_view kWorkingStates[] = {"IDLE", "MIXED", "ALLOCATED"};
constexpr std::string_view kUnavailableFlags[] = {"DRAIN",      "FAIL",          "MAINTENANCE",
                                                  "COMPLETING", "REBOOT_ISSUED", "INVALID_REG",
                                                  "BLOCKED",    "EXTERNAL"};
constexpr std::string_view kPoweredDownFlags[] = {"POWERED_DOWN", "POWERING_DOWN", "POWERING_UP"};

template <typename Flags>
bool HasAny(const Node& node, const Flags& flags) {
  return std::ranges::any_of(node.flags, [&](const auto& flag) { return Contains(flags, flag); });
}

State FreeState(const Node& node, bool is_reserved) {
  const bool powered_down = HasAny(node, kPoweredDownFlags) ||
                            (node.state == "IDLE" && Contains(node.flags, "POWER_DOWN"));
  if (node.in_no_partition || !Contains(kWorkingStates, node.state) ||
      HasAny(node, kUnavailableFlags) ||
      (Contains(node.flags, "NOT_RESPONDING") && !powered_down)) {
    return State::kUnavailable;
  }
  if (is_reserved) return State::kReserved;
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

std::string_view ModelOf(const Node& node, const NodeGpus& gpus, const CountingRules& rules) {
  if (!gpus.type.empty()) return gpus.type;
  if (const std::string_view named = rules.ModelAmong(node.features); !named.empty()) return named;
  return gpus.gres == kGpu ? kUntypedModel : gpus.gres;
}

NodeUsage CountNode(const Node& node, const NodeDetails& details, const CountingRules& rules,
                    bool is_reserved, uint64_t min_memory_bytes) {
  NodeUsage usage;
  usage.node = &node;
  usage.details = &details;
  const State free_state = usage.free_state = FreeState(node, is_reserved);
  const uint64_t usable_cpus =
      node.state == "ALLOCATED" ? 0 : details.effective_cpus.value_or(node.cpus);
  const uint64_t usable_memory =
      node.memory_bytes - std::min(node.memory_bytes, details.system_memory_bytes);
  usage.cpus = Divide(node.cpus, usable_cpus, node.allocated_cpus, free_state);
  usage.memory_bytes =
      Divide(node.memory_bytes, usable_memory, node.allocated_memory_bytes, free_state);

  const bool stranded = usage.available() && (usage.cpus[free_state] == 0 ||
                                              usage.memory_bytes[free_state] < min_memory_bytes);
  for (const NodeGpus& gpus : node.gpus) {
    usage.AddGpus(ModelOf(node, gpus, rules), Divide(gpus.total, gpus.total, gpus.allocated,
                                                     stranded ? State::kStranded : free_state));
  }
  return usage;
}

}  // namespace slurmlens::usage
