#pragma once

// The commands that ask for an offer, beside a script and variables that ask for something else.

#include "sbatch/asked_job.h"

namespace slurmlens::sbatch {

// Respells an offer's flags so that they override the standing options, and never add to them.
std::vector<std::string> Respelled(const AskedJob& job, std::span<const std::string> flags);

// Sets an offer's flags and commands. It must have its account, QOS and reservation.
void SetCommands(const AskedJob& job, std::span<const std::string> flags, v1::PartitionFit& fit);

}  // namespace slurmlens::sbatch
