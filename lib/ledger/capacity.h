#pragma once

// What store/capacity.h is given of a snapshot.

#include "model/snapshot.h"
#include "store/capacity.h"
#include "usage/counting/cluster.h"

namespace slurmlens::ledger {

inline store::GpusByState GpusByStateIn(const usage::Cluster& cluster) {
  static_assert(store::kUnobserved == usage::kStateNames.size());
  store::GpusByState gpus{};
  std::ranges::copy(cluster.total().gpus.by_state, gpus.begin());
  return gpus;
}

// As long as it takes for data to be stale. The seconds of two readings are each rounded.
inline uint32_t MaxGapOfNodes(const Snapshot& snapshot) {
  return std::chrono::ceil<std::chrono::seconds>(3 * snapshot.health(SourceId::kNodes).period)
             .count() +
         1;
}

}  // namespace slurmlens::ledger
