#pragma once

#include "base/status.h"
#include "model/jobs/priority.h"

namespace slurmlens::slurm {

// The columns of `sprio --long` differ by release, but every release has these. After the job, its
// partition and its priority, they are in the order of PriorityFactor.
inline constexpr std::string_view kSprioFormat = "%i|%r|%Y|%A|%B|%F|%J|%P|%Q|%T|%S|%N";
inline constexpr std::string_view kSprioHeader = "JOBID|PARTITION|PRIORITY|";

absl::StatusOr<PriorityTable> ParseSprio(std::string_view output);

}  // namespace slurmlens::slurm
