#pragma once

#include <string>

#include "fit/limits/broken_limits.h"

namespace slurmlens::fit {

// "You hold 12 of the 12 GPUs that QOS normal allows one user. Job 41 ends by …"
std::string DescribeLimit(const BrokenLimit& broken, std::string_view user, bool to_owner);

// "the 5000 GPU-minutes that account vision may use"
std::string DescribeBudget(const AppliedLimit& limit);

}  // namespace slurmlens::fit
