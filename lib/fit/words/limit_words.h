#pragma once

#include <string>

#include "fit/rules/rejection.h"

namespace slurmlens::fit {

// "You hold 12 of the 12 GPUs that QOS normal allows one user. Job 41 ends by …"
std::string DescribeLimit(const Rejection& rejection, bool to_owner);

}  // namespace slurmlens::fit
