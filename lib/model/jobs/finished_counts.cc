#include "model/jobs/finished_counts.h"

#include <algorithm>

#include "base/text.h"

namespace slurmlens {

namespace {

// A job that never started may have waited in several.
std::string FirstPartition(const Job& job) {
  return std::string(job.partitions.empty() ? "" : job.partitions[0]);
}

}  // namespace

void FinishedCounts::AddRun(const JobRun& run) {
  if (const uint64_t seconds = RunSeconds(run, 0).value_or(0); run.gpus > 0 && seconds > 0) {
    GpuSeconds& sums = gpu_seconds[FirstPartition(run)];
    sums.by_outcome[static_cast<size_t>(OutcomeOf(run))] +=
        run.gpus * seconds + run.extras->released_gpu_seconds;
    sums.by_use.back() += run.extras->released_gpu_seconds;
    const auto by_class = run.sampled.ByClass(run.gpus, seconds);
    for (size_t i = 0; i < by_class.size(); ++i) sums.by_use[i] += by_class[i] * seconds;
  }
  if (run.state == "PREEMPTED") ++preemptions[FirstPartition(run)];
  if (run.phase != Phase::kFailed) return;
  const std::string_view failed_node = run.extras->failed_node;
  for (const std::string_view node : failed_node.empty() ? run.nodes : Names(&failed_node, 1)) {
    Labels labels(node, ToLower(run.state));
    if (failures.size() >= kMaxNodeRows && !failures.contains(labels)) labels.first = kOtherNodes;
    ++failures[labels];
  }
}

void FinishedCounts::AddJob(const Job& finished) {
  const std::string partition = FirstPartition(finished);
  outcomes[{partition, ToLower(finished.state)}] += finished.tasks;
  if (const std::optional<uint32_t> seconds = WaitSeconds(finished)) {
    const auto* range = std::ranges::find_if(
        kGpuRanges, [&](const auto& one) { return one.first <= finished.gpus; });
    Waits& of_size = waits[{partition, std::string(range->second)}];
    ++of_size.counts[std::ranges::lower_bound(kWaitBounds, *seconds) - kWaitBounds.begin()];
    of_size.seconds += *seconds;
  }
}

}  // namespace slurmlens
