#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

// Prometheus misses the first count of a series that was not there as 0.
constexpr std::string_view kUsualStates[] = {"completed", "failed",        "cancelled",
                                             "timeout",   "out_of_memory", "node_fail"};
// Each takes up to 65 series.
constexpr size_t kMaxPartitionsWithEmptyWaits = 50;
constexpr size_t kMaxFailingNodes = 100;

void AddOutcomes(const FinishedCounts& counts, const usage::Cluster* cluster, Exposition& out) {
  auto outcomes = counts.outcomes;
  if (cluster != nullptr) {
    for (const usage::PartitionUsage& usage : cluster->partitions()) {
      for (const std::string_view state : kUsualStates)
        outcomes.try_emplace({usage.partition.name, std::string(state)});
    }
  }
  out.Start("slurmlens_jobs_finished_total");
  for (const auto& [labels, count] : outcomes) out.Add({labels.first, labels.second}, count);
}

void AddPreemptions(const FinishedCounts& counts, const usage::Cluster* cluster, Exposition& out) {
  auto preemptions = counts.preemptions;
  if (cluster != nullptr) {
    for (const usage::PartitionUsage& usage : cluster->partitions())
      preemptions.try_emplace(usage.partition.name);
  }
  out.Start("slurmlens_preemptions_total");
  for (const auto& [partition, count] : preemptions) out.Add({partition}, count);
}

void AddGpuSeconds(const FinishedCounts& counts, const usage::Cluster* cluster, Exposition& out) {
  auto sums = counts.gpu_seconds;
  if (cluster != nullptr) {
    for (const usage::PartitionUsage& usage : cluster->partitions()) {
      if (usage.gpus.total() > 0) sums.try_emplace(usage.partition.name);
    }
  }
  out.Start("slurmlens_ended_gpu_seconds_total");
  for (const auto& [partition, sum] : sums) {
    for (size_t i = 0; i < static_cast<size_t>(RunOutcome::kRunning); ++i)
      out.Add({partition, kRunOutcomeNames[i]}, sum.by_outcome[i]);
  }
  out.Start("slurmlens_ended_gpu_use_seconds_total");
  for (const auto& [partition, sum] : sums) {
    for (size_t i = 0; i < sum.by_use.size(); ++i)
      out.Add({partition, kUseClassNames[i]}, sum.by_use[i]);
  }
}

void AddFailingNodes(std::span<const FailingNode> nodes, Exposition& out) {
  out.Start("slurmlens_failing_nodes");
  out.Add({}, nodes.size());
  out.Start("slurmlens_failing_node_failed_runs");
  for (const FailingNode& node : nodes.first(std::min(nodes.size(), kMaxFailingNodes)))
    out.Add({node.name}, node.failed_runs);
}

void AddWaits(const FinishedCounts& counts, const usage::Cluster* cluster, Exposition& out) {
  auto waits = counts.waits;
  if (cluster != nullptr && cluster->partitions().size() <= kMaxPartitionsWithEmptyWaits) {
    for (const usage::PartitionUsage& usage : cluster->partitions()) {
      for (const auto& [least, range] : FinishedCounts::kGpuRanges) {
        if (least <= usage.gpus.total())
          waits.try_emplace({usage.partition.name, std::string(range)});
      }
    }
  }
  out.Start("slurmlens_job_wait_seconds");
  for (const auto& [labels, of_size] : waits) {
    out.AddHistogram({labels.first, labels.second}, FinishedCounts::kWaitBounds, of_size.counts,
                     static_cast<double>(of_size.seconds));
  }
}

}  // namespace

std::string RenderFinished(usage::DataView data, const View& view) {
  if (data.finished_counts() == nullptr || !view.visibility.shows_job_totals()) return "";
  const FinishedCounts& counts = *data.finished_counts();
  Exposition out;
  if (IsOpen(view.visibility.partitions)) {
    AddOutcomes(counts, data.cluster(), out);
    AddPreemptions(counts, data.cluster(), out);
    AddGpuSeconds(counts, data.cluster(), out);
    AddWaits(counts, data.cluster(), out);
  }
  if (view.node_series && IsOpen(view.visibility.nodes)) {
    out.Start("slurmlens_node_job_failures_total");
    for (const auto& [labels, count] : counts.failures)
      out.Add({labels.first, labels.second}, count);
  }
  if (data.failing_nodes() != nullptr && IsOpen(view.visibility.nodes))
    AddFailingNodes(*data.failing_nodes(), out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
