#pragma once

#include <string_view>
#include <vector>

#include "usage/analysis/data_view.h"

namespace slurmlens::fit {

// Tells GPUs that the scheduler leaves idle from those that no waiting job could use.
struct IdleGpuFit {
  std::string_view partition;
  std::string_view model;
  bool fits = false;  // An eligible job of the partition has room now on idle GPUs of the model.
};

// One for each partition and model. Each job is judged alone, and only the smallest few different
// requests are tried. `data` must have a cluster and the whole queue, and the names point into it.
std::vector<IdleGpuFit> FitWaitingJobs(usage::DataView data, int64_t now);

}  // namespace slurmlens::fit
