#pragma once

#include "base/time_ranges.h"
#include "collect/process/command.h"
#include "model/jobs/job.h"

namespace slurmlens::collect {

// Asks accounting about the jobs that have ended. Each function blocks.
class EndedJobs {
 public:
  // The first two must outlive it. `release` is as in slurm::SacctFormat.
  EndedJobs(CommandRunner& runner, const GpuGres& gpu_gres, int release)
      : runner_(runner), gpu_gres_(gpu_gres), release_(release) {}

  struct Answer {
    JobTable jobs;
    bool is_too_long = false;  // Then it has no jobs, and a shorter range is needed.
  };

  absl::StatusOr<Answer> In(TimeRange range) const;

  // A time before which every end has reached accounting, or 0. `queue` was read at `now`.
  UnixTime ReachedTime(const JobTable& queue, UnixTime now) const;

 private:
  CommandRunner& runner_;
  const GpuGres& gpu_gres_;
  const int release_;
};

}  // namespace slurmlens::collect
