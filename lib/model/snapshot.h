#pragma once

#include <array>
#include <memory>

#include "model/gpus/gpu_indices.h"
#include "model/gpus/gpu_measurements.h"
#include "model/jobs/history.h"
#include "model/jobs/job.h"
#include "model/site/accounting.h"
#include "model/site/layout.h"
#include "model/site/node.h"
#include "model/site/slurm_version.h"
#include "model/site/statistics.h"
#include "model/source_health.h"

namespace slurmlens {

// Each has a row in collect/source_table.cc.
enum class SourceId : uint8_t {
  kNodes,
  kJobs,
  kLayout,
  kAssociations,
  kHistory,
  kCache,
  kScheduler,
  kFairShare,
  kLicenses,
  kGpuUsage,
  kGpuIndices,
  kCount
};

// All that is known of the cluster at one instant. Data is the last that was good. It is null if
// it was never read, or is older than --max-age.
struct Snapshot {
  std::shared_ptr<const SlurmVersion> commands_version;  // Of the programs that the daemon runs.
  std::shared_ptr<const NodeTable> nodes;
  std::shared_ptr<const JobTable> jobs;
  std::shared_ptr<const History> history;  // There from the first try to read the jobs.
  Layout layout;
  Accounting accounting;
  std::shared_ptr<const SchedulerStatistics> scheduler;
  std::shared_ptr<const FairShares> fair_shares;
  std::shared_ptr<const Licenses> licenses;
  std::shared_ptr<const GpuMeasurements> gpu_measurements;
  std::shared_ptr<const GpuIndexTable> gpu_indices;
  std::array<SourceHealth, static_cast<size_t>(SourceId::kCount)> sources;

  const SourceHealth& health(SourceId id) const { return sources[static_cast<size_t>(id)]; }
  SourceHealth& health(SourceId id) { return sources[static_cast<size_t>(id)]; }
};

// The commands whose output the fit has as Slurm's rules.
std::vector<const CommandHealth*> RulesInUse(const Snapshot& snapshot);

}  // namespace slurmlens
