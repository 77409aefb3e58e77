#pragma once

// What a job's state, reason and exit code mean together. Each needs the rest of the job set.

#include <optional>

#include "model/job.h"
#include "slurm/values.h"

namespace slurmlens::slurm {

// Also takes the expected start from a job that is held.
void SetReasonClass(Job& job);

// Sets the exit code, signal, cause and end, as far as the job's phase has them.
void SetOutcome(Job& job, std::optional<ExitStatus> exit_status);

}  // namespace slurmlens::slurm
