#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/site/node.h"
#include "usage/counting/counts.h"

namespace slurmlens::usage {

inline constexpr std::string_view kUntypedModel = "untyped";

struct CountingRules {
  // Node features that name untyped GPUs, in order of preference.
  std::vector<std::string> gpu_model_features;
  // Jobs come and go between the readings of sources, so a gap between them must last to be
  // reported.
  int refreshes_before_gap_warning = 2;

  GpuGres gpu_gres;

  // A GPU is unused if it stays below this ratio for this long.
  double gpu_unused_below = 0;
  Duration gpu_usage_window{};

  bool operator==(const CountingRules&) const = default;

  // The first of gpu_model_features that is among `features`, or nothing.
  template <typename Features>
  std::string_view ModelAmong(const Features& features) const {
    for (const std::string& model : gpu_model_features) {
      for (const auto& feature : features) {
        if (EqualsIgnoringCase(feature, model)) return model;
      }
    }
    return {};
  }
};

// The result points into the arguments.
std::string_view ModelOf(const Node& node, const NodeGpus& gpus, const CountingRules& rules);

struct NodeUsage : Resources {
  const Node* node = nullptr;
  const NodeDetails* details = nullptr;
  State free_state = State::kUnavailable;  // The state of whatever is free on it; never stranded.

  uint32_t cpus_per_unit = 1;  // Slurm rounds a job's CPUs up to a multiple of this.

  bool available() const { return free_state == State::kIdle || free_state == State::kPlanned; }
};

// Puts each of a node's GPUs, CPUs and bytes into one state. The result points to the arguments.
// GPUs are stranded with less than `min_memory_bytes` free.
NodeUsage CountNode(const Node& node, const NodeDetails& details, const CountingRules& rules,
                    bool is_reserved, uint64_t min_memory_bytes = 1);

}  // namespace slurmlens::usage
