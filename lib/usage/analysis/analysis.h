#pragma once

#include <memory>

#include "model/snapshot.h"
#include "usage/analysis/on_demand.h"
#include "usage/counting/cluster.h"
#include "usage/counting/queue.h"
#include "usage/gpu_use/gpu_use.h"

namespace slurmlens::usage {

// A snapshot with everything that is derived from it once. Immutable, and shared by all readers.
struct Analysis {
  Snapshot snapshot;
  CountingRules rules;
  std::shared_ptr<const Cluster> cluster;  // Null while nodes are not served.
  std::shared_ptr<const Queue> queue;      // Null while jobs are not served.
  std::shared_ptr<const GpuUse> gpu_use;   // Null without both, or without the source.
  uint64_t gap = 0;                        // Allocated GPUs that no job accounts for.
  int gap_refreshes = 0;                   // For how many readings of the jobs there has been one.
  // What calls have derived from the rest, through a DataView.
  std::shared_ptr<OnDemand> on_demand = std::make_shared<OnDemand>();

  // Null unless measurements are being served.
  const GpuUse* measured_use() const {
    return gpu_use && gpu_use->measurements ? gpu_use.get() : nullptr;
  }

  uint64_t lasting_gap() const {
    return cluster && queue && gap_refreshes >= rules.refreshes_before_gap_warning ? gap : 0;
  }
};

// Shares with `previous` whatever did not change. That must have had the same rules, or no data.
Analysis Analyze(Snapshot snapshot, const CountingRules& rules, const Analysis& previous = {});

}  // namespace slurmlens::usage
