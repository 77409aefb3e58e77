#pragma once

// The settings that decide when a job starts, from `scontrol show config` and `partitions`.

#include <optional>
#include <string_view>
#include <vector>

#include "model/site/scheduling.h"

namespace slurmlens::slurm {

// `release` is the controller's, such as 2205, or 0 if it is unknown.
SchedulingConfig ReadSchedulingConfig(std::string_view config_output, int release);

// Reads "REQUEUE" or "gang,suspend". Nothing for "cluster", which leaves it to the configuration.
std::optional<PreemptMode> ParsePreemptMode(std::string_view text);

// Reads "CPU=1.0,Mem=0.25G,GRES/gpu=2".
std::vector<BillingWeight> ParseBillingWeights(std::string_view text);

}  // namespace slurmlens::slurm
