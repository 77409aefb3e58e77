#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/time_ranges.h"
#include "model/gpus/gpu_gres.h"
#include "model/jobs/job_detail.h"

namespace slurmlens::slurm {

// The --format value for `sacct --parsable2`. `release` is as 2605; 0 gives a format that all take.
std::string SacctFormat(int release = 0);

// The --state value with which a range of time selects the rows that end in it.
inline constexpr std::string_view kSacctEndStates = "CD,CA,F,TO,NF,PR,BF,DL,OOM,RQ,RS";

// For --starttime and --endtime. They take local time, so run `sacct` with TZ=UTC.
std::string SacctTime(UnixTime time);

struct SacctOptions {
  GpuGres gpu_gres;
  int release = 0;              // Of `sacct`, or 0 if that is not known.
  bool asked_for_steps = true;  // Not so with --allocations.
  bool each_run = false;  // A record for each run of every job, in place of the latest job alone.
};

struct AccountedJobs {
  JobTable jobs;
  std::vector<Step> steps;  // Of each job's last run, or with `each_run` of all.
};

// Reads that command's output, with or without --duplicates. The rows that requeues and resizes
// leave become one job. Of jobs that had the same id and raw id, only the latest is kept.
absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output, const SacctOptions& options = {});

// Passes on the header of such an output, and all rows of the jobs that have a row ending in
// `range`.
absl::Status SelectEndedJobs(std::string_view output, TimeRange range,
                             const std::function<void(std::string_view)>& sink);

}  // namespace slurmlens::slurm
