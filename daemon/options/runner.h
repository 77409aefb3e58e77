#pragma once

// The choice between Slurm and --replay. The rest of the daemon sees only a CommandRunner.

#include <memory>

#include "options/options.h"

namespace slurmlens {

std::unique_ptr<collect::CommandRunner> RunnerFor(const Options& options);

// Sets what follows from the choice, and adds the warnings about running commands.
void AdjustToRunner(Options& options);

// Such as "runs /usr/bin/sinfo". Empty if there is nothing to run.
std::string DescribeRunner(const Options& options);

}  // namespace slurmlens
