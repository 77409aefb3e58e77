#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "model/jobs/job_run.h"

namespace slurmlens {

// Sums over the jobs that have finished. Each task of an array is one job.
struct FinishedCounts {
  static constexpr std::array<double, 10> kWaitBounds = {10,   60,    300,   900,   3600,
                                                         7200, 14400, 43200, 86400, 259200};
  // Each with its least number of GPUs.
  static constexpr std::pair<uint32_t, std::string_view> kGpuRanges[] = {
      {9, "9+"}, {5, "5-8"}, {2, "2-4"}, {1, "1"}, {0, "0"}};
  // Nodes can come and go without end. Failures beyond so many rows count under kOtherNodes.
  static constexpr size_t kMaxNodeRows = 20000;
  static constexpr std::string_view kOtherNodes = "(other)";

  struct Waits {
    std::array<uint64_t, kWaitBounds.size() + 1> counts{};  // Not cumulative.
    uint64_t seconds = 0;
  };
  struct GpuSeconds {
    std::array<uint64_t, kRunOutcomeNames.size()> by_outcome{};
    std::array<uint64_t, kUseClassNames.size()> by_use{};
  };
  using Labels = std::pair<std::string, std::string>;

  void AddJob(const Job& finished);
  // Of each run with a known outcome, whether or not its job went on.
  void AddRun(const JobRun& run);

  std::map<Labels, uint64_t> outcomes;            // By partition, and state in lower case.
  std::map<Labels, uint64_t> failures;            // By node, and the same.
  std::map<std::string, uint64_t> preemptions;    // By partition.
  std::map<std::string, GpuSeconds> gpu_seconds;  // By partition.
  std::map<Labels, Waits> waits;                  // By partition, and range of GPUs such as "2-4".
};

}  // namespace slurmlens
