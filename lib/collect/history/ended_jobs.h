#pragma once

#include <algorithm>

#include "base/status.h"
#include "base/time_ranges.h"
#include "base/units.h"
#include "collect/process/command.h"
#include "model/jobs/job_detail.h"
#include "model/jobs/job_run.h"

namespace slurmlens::collect {

// Asks accounting about the jobs that have ended. Each function blocks.
class EndedJobs {
 public:
  // The first two must outlive it. `release` is as in slurm::SacctFormat.
  EndedJobs(CommandRunner& runner, const GpuGres& gpu_gres, int release)
      : runner_(runner), gpu_gres_(gpu_gres), release_(release) {}

  struct Answer {
    JobTable jobs;
    std::vector<Step> steps;
    bool is_too_long = false;  // Then it has no jobs, and a shorter range is needed.
  };

  // Each has one record for each run.
  absl::StatusOr<Answer> In(TimeRange range) const;
  absl::StatusOr<Answer> Of(std::span<const uint32_t> raw_ids, bool with_steps) const;
  absl::StatusOr<Answer> StepsOf(std::span<const JobRun> runs) const;

  // A time before which every end has reached accounting, or 0. `queue` was read at `now`.
  UnixTime ReachedTime(const JobTable& queue, UnixTime now) const;

 private:
  absl::StatusOr<Answer> Run(Command command, bool with_steps,
                             std::optional<size_t> max_bytes) const;

  CommandRunner& runner_;
  const GpuGres& gpu_gres_;
  const int release_;
};

// How long a range of time `sacct` is asked for. The length follows how the last piece went.
class PieceLengths {
 public:
  // From the end of the last gap back, over as many gaps as its length reaches.
  TimeRange Next(const TimeRanges& gaps) const;
  void AfterSuccess(TimeRange range, size_t jobs, Duration took);
  void AfterTooLong(TimeRange range) { Set((range.to - range.from) / 4); }
  void AfterFailure(TimeRange range, const absl::Status& error);

 private:
  void Set(uint64_t seconds) { seconds_ = std::clamp<uint64_t>(seconds, 1, max_seconds_); }

  static constexpr uint32_t kFirstSeconds = 15 * 60;

  uint32_t seconds_ = kFirstSeconds;
  uint32_t max_seconds_ = 8 * 3600;
};

}  // namespace slurmlens::collect
