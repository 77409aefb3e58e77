#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/job_detail.h"

namespace slurmlens::slurm {

// The --format value for `sacct --parsable2`. Append only: recorded outputs end at JobName.
inline constexpr std::string_view kSacctFormat =
    "JobID,JobIDRaw,User,Account,Partition,State,ExitCode,Submit,Start,End,Timelimit,NodeList,"
    "ReqTRES,AllocTRES,WorkDir,JobName,UID,QOS";

struct AccountedJobs {
  JobTable jobs;
  std::vector<Step> steps;
};

// Reads that command's output, whose delimiter is taken from its header.
absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output);

}  // namespace slurmlens::slurm
