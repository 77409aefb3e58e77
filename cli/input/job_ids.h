#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/task_list.h"

namespace slurmlens::cli {

// "14_0" for the step "14_0.batch". Any other id stays as it is.
std::string_view WithoutStep(std::string_view id);

// Those of "14_5" or "14_[2-9%2]". Nothing for any other id, or for a list that ends in "...".
std::optional<TaskList> TasksNamedBy(std::string_view id);

// What GetJob takes for any id that a view prints. Several tasks stand for their array.
std::string OneJobId(std::string_view id);

// In a list, or in what `sbatch` prints.
std::vector<std::string> JobIdsIn(std::string_view text);

// The ids that `wait` was given, with those of `input` in place of "-", and each task of a
// list in brackets on its own. Each is left for the daemon to judge. Fails with INVALID_ARGUMENT if
// there are none or too many, or if the input is no list.
absl::StatusOr<std::vector<std::string>> ReadJobIds(const std::vector<std::string>& words,
                                                    FILE* input);

// The id without the ";cluster" that `sbatch --parsable` may add. Fails with INVALID_ARGUMENT if
// that is not the daemon's `cluster`, which is empty if unknown.
absl::StatusOr<std::string> WithoutCluster(std::string_view id, std::string_view cluster);

}  // namespace slurmlens::cli
