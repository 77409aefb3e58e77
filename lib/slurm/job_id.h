#pragma once

#include <string_view>

#include "base/status.h"
#include "model/job.h"

namespace slurmlens::slurm {

// Reads "7", "14_5" or "17+1". A space means "+", as query decoding makes it one. Accepts
// nothing else, so the result is safe to hand to a command.
absl::StatusOr<JobId> ParseJobId(std::string_view text);

// `squeue` exits on a larger number, whatever other ids it is given.
inline constexpr uint32_t kLargestIdForCommands = INT32_MAX;

struct StepId {
  JobId job;
  std::string_view step;  // "3" or "batch". Points into the input.
};

// Reads "13.1", "14_0.batch" or "1000+2.3".
absl::StatusOr<StepId> ParseStepId(std::string_view text);

}  // namespace slurmlens::slurm
