#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/jobs/job_detail.h"
#include "slurm/text/table.h"

namespace slurmlens::slurm {

// The --Format value for `squeue --steps`, which ignores SQUEUE_FORMAT2.
std::string StepsFormat(std::string_view separator);
// Its columns.
Fields StepFields();
absl::StatusOr<std::vector<Step>> ParseSteps(std::string_view output);

// One step from its fields, as `squeue` and `sacct` both spell them.
absl::StatusOr<Step> ReadStep(std::string_view id, std::string_view name, std::string_view state,
                              std::string_view nodes, std::string_view start_time);

}  // namespace slurmlens::slurm
