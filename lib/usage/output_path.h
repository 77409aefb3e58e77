#pragma once

#include <string>
#include <string_view>

#include "model/job.h"

namespace slurmlens::usage {

// Fills in the patterns of sbatch's --output or --error, and makes the path absolute. What is not
// decided yet, such as %N before the job starts or %a of a whole array, stays as it is.
std::string OutputPath(std::string_view pattern, const Job& job, bool is_array);

}  // namespace slurmlens::usage
