#pragma once

// Where Slurm is on this machine.

#include <string>

#include "base/status.h"

namespace slurmlens::collect {

// The file that a command runs: the one in `slurm_bin`, or if that is empty the first on PATH. The
// system's own programs, such as `id`, always come from PATH.
absl::StatusOr<std::string> FindProgram(const std::string& program, const std::string& slurm_bin);

// Fails if SLURM_CONF names a file that cannot be read. Slurm's commands would wait a minute for
// it.
absl::Status CheckSlurmConf();

}  // namespace slurmlens::collect
