#pragma once

// The output of `squeue --only-job-state`.

#include <string_view>

#include "base/status.h"
#include "model/jobs/job.h"

namespace slurmlens::slurm {

inline constexpr std::string_view kJobStatesFormat = "%A|%i|%T";

// Each record has only its ids, its tasks and its state. Fails with DATA_LOSS on any other line.
absl::StatusOr<JobTable> ParseJobStates(std::string_view output);

}  // namespace slurmlens::slurm
