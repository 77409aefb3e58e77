#pragma once

#include <string_view>

#include "base/status.h"
#include "model/gpu_gres.h"
#include "model/job_detail.h"

namespace slurmlens::slurm {

// Reads what each job holds on each node from `scontrol --details show job`. That quotes nothing,
// so a job's own text can imitate these lines: ask for one job at a time, and check the result
// against the job's nodes.
absl::StatusOr<PlacementTable> ParsePlacements(std::string_view output, const GpuGres& gpu_gres);

}  // namespace slurmlens::slurm
