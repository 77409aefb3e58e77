#pragma once

// The "Key   = value" lines of `scontrol show config` and `sacctmgr show config`.

#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::slurm {

// The output without a wrapper's banner. Fails if it is cut off. `version_key` comes after every
// key that is read. A recording keeps only some lines, and may lack it.
absl::StatusOr<std::string_view> WholeConfig(std::string_view output, std::string_view version_key);

// The values of all lines with this key. Those in Slurm's own form come first.
std::vector<std::string_view> ConfigValues(std::string_view output, std::string_view key);

// Each key, without an index such as [0], and its value. Sections that have no bearing on a job's
// start are left out.
std::vector<std::pair<std::string_view, std::string_view>> ConfigPairs(std::string_view output);

}  // namespace slurmlens::slurm
