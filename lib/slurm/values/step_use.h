#pragma once

#include <optional>
#include <string_view>

#include "model/jobs/run_use.h"

namespace slurmlens::slurm {

// The columns of `sacct` that tell what a step used.
inline constexpr std::string_view kStepUseColumns[] = {"TotalCPU", "NTasks", "TRESUsageInTot",
                                                       "TRESUsageInMax"};

// `fields` are those columns. Nothing if Slurm gathered nothing.
std::optional<GatheredUse> ParseStepUse(std::span<const std::string_view> fields, size_t nodes);

}  // namespace slurmlens::slurm
