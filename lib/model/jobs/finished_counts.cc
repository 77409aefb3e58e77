#include "model/jobs/finished_counts.h"

#include <algorithm>

#include "base/text.h"

namespace slurmlens {

void FinishedCounts::Add(const Job& finished) {
  // A job that never started may have waited in several.
  const std::string partition(finished.partitions.empty() ? "" : finished.partitions[0]);
  const std::string state = ToLower(finished.state);
  outcomes[{partition, state}] += finished.tasks;
  if (finished.phase == Phase::kFailed) {
    for (const std::string_view node : finished.nodes) {
      Labels labels(node, state);
      if (failures.size() >= kMaxNodeRows && !failures.contains(labels)) labels.first = kOtherNodes;
      ++failures[labels];
    }
  }
  if (const std::optional<uint32_t> seconds = WaitSeconds(finished)) {
    const auto* range = std::ranges::find_if(
        kGpuRanges, [&](const auto& one) { return one.first <= finished.gpus; });
    Waits& of_size = waits[{partition, std::string(range->second)}];
    ++of_size.counts[std::ranges::lower_bound(kWaitBounds, *seconds) - kWaitBounds.begin()];
    of_size.seconds += *seconds;
  }
}

}  // namespace slurmlens
