#pragma once

// What a job should ask for differently. docs/job-usage.md has the rules.

#include <string>
#include <vector>

#include "findings/card.h"
#include "usage/access/visibility.h"
#include "usage/analysis/analysis.h"

namespace slurmlens::findings {

struct Finding {
  std::string_view kind;
  std::string message;
  std::vector<std::string> flags;
};

// What the caller may know of the cluster.
struct Site {
  static Site Of(const usage::Analysis& data, const usage::Visibility& visibility);

  const usage::Cluster* cluster =
      nullptr;                      // Null if its nodes or partitions are unknown or private.
  uint32_t least_seconds = 0;       // A shorter run is not judged by what it used.
  uint32_t gpu_window_seconds = 0;  // Of a shorter run, a GPU's short bursts may have been missed.
  const QosTable* qos = nullptr;
};

std::vector<Finding> Judge(const Card& card, const Site& site);

}  // namespace slurmlens::findings
