#pragma once

// A job's --output and --error, as patterns. Slurm's commands do not always print the true ones.

#include <string_view>

#include "slurm/records/job_table.h"

namespace slurmlens::slurm {

// Empty where there is no file, or it is not known. Relative to the working directory.
struct LogPaths {
  std::string_view out;
  std::string_view error;
};

// Whether `sbatch` made the job.
bool HasScript(const JobFields& fields);

// Needs the job's ids, its directory and has_script. The result may point into `fields`.
LogPaths TrueLogPaths(const Job& job, const JobFields& fields);

}  // namespace slurmlens::slurm
