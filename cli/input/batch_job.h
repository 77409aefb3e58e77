#pragma once

// What the client tells the daemon of a batch job, and asks `sbatch` itself.

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

// Sets the script's head, and the variables that bear on a job's start. `path` may be empty, or "-"
// for standard input.
absl::Status AddScriptAndVariables(const std::string& path, v1::FindCapacityRequest& request);

// Runs `sbatch --test-only`, which submits nothing, with these flags and the script, if any.
// Returns why Slurm refuses the job, or nothing. Fails if `sbatch` cannot be run.
absl::StatusOr<std::optional<std::string>> AskSbatch(std::vector<std::string> words,
                                                     const std::string& path);

}  // namespace slurmlens::cli
