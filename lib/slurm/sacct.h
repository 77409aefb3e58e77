#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/job_detail.h"

namespace slurmlens::slurm {

// The --format value for `sacct --parsable2`.
std::string SacctFormat();

struct AccountedJobs {
  JobTable jobs;
  std::vector<Step> steps;
};

// Reads that command's output, whose delimiter and columns are taken from its header.
absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output);

}  // namespace slurmlens::slurm
