#pragma once

// What a job in `squeue --json` holds on each of its nodes.

#include <string>

#include "slurm/json/value.h"
#include "slurm/records/job_table.h"

namespace slurmlens::slurm {

// The sum of the job's gres_detail as a GRES list, such as "gpu:a100:11". Empty if it has none.
absl::StatusOr<std::string> HeldGres(JsonValue job, const GpuGres& gpu_gres);

// One per node, kept in `builder`, or none if the record does not describe every node.
absl::StatusOr<CompactList<Placement>> JsonPlacements(JsonValue job, const JobFields& fields,
                                                      JobTableBuilder& builder);

}  // namespace slurmlens::slurm
