#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::cli {

// The ids that `wait` was given, with those of standard input in place of "-". Each is left for
// the daemon to judge. Fails with INVALID_ARGUMENT if there are none or too many, or if the input
// is no list.
absl::StatusOr<std::vector<std::string>> ReadJobIds(const std::vector<std::string>& words);

// The id without the ";cluster" that `sbatch --parsable` may add. Fails with INVALID_ARGUMENT if
// that is not the daemon's `cluster`, which is empty if unknown.
absl::StatusOr<std::string> WithoutCluster(std::string_view id, std::string_view cluster);

}  // namespace slurmlens::cli
