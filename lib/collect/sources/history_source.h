#pragma once

#include "collect/sources/source.h"
#include "usage/access/visibility.h"

namespace slurmlens::collect {

struct HistorySettings {
  HistoryLimits limits;
  usage::PrivacyPolicy policy;  // Tells whether Slurm shows the daemon all jobs.
};

// Brings the history up to the snapshot's queue and configuration.
void FollowQueue(const HistorySettings& settings, const CommandRunner& runner, Snapshot& snapshot);

// Asks `sacct` for the jobs that ended in the history's gaps, the latest first and a bounded piece
// at a time. It runs no command while there is no gap.
SourceCommand FillHistoryCommand(const HistorySettings& settings, const GpuGres& gpu_gres);

}  // namespace slurmlens::collect
