#pragma once

#include <string>
#include <string_view>

#include "model/jobs/job.h"
#include "model/snapshot.h"

namespace slurmlens::usage {

// Fills in the patterns of sbatch's --output or --error as the snapshot's release does, and makes
// the path absolute. What is not known, such as %N before the job starts or %a of a whole array,
// stays as it is.
std::string OutputPath(std::string_view pattern, const Job& job, bool is_array,
                       const Snapshot& snapshot);

}  // namespace slurmlens::usage
