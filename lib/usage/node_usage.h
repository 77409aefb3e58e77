#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/node.h"
#include "usage/counts.h"

namespace slurmlens::usage {

inline constexpr std::string_view kUntypedModel = "untyped";

struct CountingRules {
  // Node features that name untyped GPUs, in order of preference.
  std::vector<std::string> gpu_model_features;
  // Jobs come and go between reading nodes and reading jobs, so a gap must last to be reported.
  int refreshes_before_gap_warning = 2;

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

struct NodeUsage : Resources {
  const Node* node = nullptr;
  const NodeDetails* details = nullptr;
  State free_state = State::kUnavailable;  // The state of whatever is free on it; never stranded.

  bool available() const { return free_state == State::kIdle || free_state == State::kPlanned; }
};

// Puts each of a node's GPUs, CPUs and bytes into one state. The result points to the arguments.
// Where memory is not a consumable resource, running out of it strands nothing.
NodeUsage CountNode(const Node& node, const NodeDetails& details, const CountingRules& rules,
                    bool tracks_memory = true);

}  // namespace slurmlens::usage
