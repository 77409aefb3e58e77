#pragma once

#include <functional>

#include "collect/sources/source.h"

namespace slurmlens::collect {

struct GpuIndexSettings {
  // A younger job is not looked up, as it may end before anything is said of it.
  Duration min_age{};
  Duration listing_period{};  // The least time between two listings of all jobs.
  // Whether lookups' budget can spare a command now. Must not block.
  std::function<bool()> take_spare_lookup;
};

// With more jobs unknown than this, all jobs are listed. A run looks up at most so many by id.
inline constexpr size_t kMaxIndexLookups = 8;

// Learns which GPUs each running job holds, once for each run of a job. It runs no command while
// the nodes tell.
SourceCommand GpuIndicesCommand(const GpuIndexSettings& settings, const GpuGres& gpu_gres);

}  // namespace slurmlens::collect
