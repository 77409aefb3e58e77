#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "model/gpus/gpu_gres.h"
#include "model/jobs/job_detail.h"

namespace slurmlens::slurm {

// Reads what each job holds on each node from `scontrol --details show job`, as it arrives.
//
// That quotes nothing, so a job's own text can imitate these lines. A job that has two runs of them
// is given no placement, and PlacementTable::Of checks the rest against the job.
class PlacementReader {
 public:
  // Only the raw ids that pass `is_wanted` are kept.
  explicit PlacementReader(
      GpuGres gpu_gres, std::function<bool(uint32_t)> is_wanted = [](uint32_t) { return true; })
      : gpu_gres_(std::move(gpu_gres)), is_wanted_(std::move(is_wanted)) {}

  void Feed(std::string_view text);
  absl::StatusOr<PlacementTable> Finish() &&;

 private:
  void ReadLine(std::string_view line);
  void EndRun();

  const GpuGres gpu_gres_;
  const std::function<bool(uint32_t)> is_wanted_;
  PlacementTable table_;
  std::string first_line_;  // For an error.
  std::string unfinished_line_;
  bool has_record_ = false;
  std::optional<uint32_t> id_;  // Of the present record, if it is wanted.
  std::vector<Placement> run_;
};

}  // namespace slurmlens::slurm
