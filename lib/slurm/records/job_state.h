#pragma once

// What a job's state, reason and exit code mean together. Each needs the rest of the job set.

#include <optional>
#include <span>

#include "model/jobs/job.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {

// Also takes the expected start from a job that is held. `arena` is that of its table.
void SetReasonClass(Job& job, CompactArena& arena);

// A heterogeneous job starts whole or not at all, so one held component holds the others.
void HoldComponentsTogether(std::span<Job> jobs, CompactArena& arena);

// Sets the exit code, signal, cause and end, as far as the job's phase has them.
void SetOutcome(Job& job, std::optional<ExitStatus> exit_status);

// False if Slurm has put a code of its own in the signal's place. Its code 1 cannot be told so.
bool MayBeSignal(const ExitStatus& status);

}  // namespace slurmlens::slurm
