#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/context.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "usage/fit_candidates.h"

namespace slurmlens::api {

// The partitions that `user` may submit to, in natural order. A rule that cannot be read bars
// nothing, and adds a warning to `snapshot`. Returns NotYet for a short while if the user's groups
// are being looked up.
Outcome<std::vector<usage::EligiblePartition>> EligiblePartitionsOf(const Context& context,
                                                                    const std::string& user,
                                                                    v1::Snapshot& snapshot);

}  // namespace slurmlens::api
