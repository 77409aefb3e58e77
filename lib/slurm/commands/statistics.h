#pragma once

#include <string_view>

#include "base/status.h"
#include "model/site/statistics.h"

namespace slurmlens::slurm {

absl::StatusOr<SchedulerStatistics> ParseSdiag(std::string_view output);
// Of `sshare --all --parsable2`, with or without --partition.
absl::StatusOr<FairShares> ParseSshare(std::string_view output);
// Of `scontrol show licenses`.
absl::StatusOr<Licenses> ParseLicenses(std::string_view output);

}  // namespace slurmlens::slurm
