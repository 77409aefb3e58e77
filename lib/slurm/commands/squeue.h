#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "slurm/records/job_table.h"
#include "slurm/text/table.h"

namespace slurmlens::slurm {

// The SQUEUE_FORMAT2 value for listing jobs. `release` is as 2605; 0 gives a format that all take.
std::string SqueueFormat(std::string_view separator, int release = 0);

// The --states value that lists every job.
std::string_view AllStates(int release);

// Reads that listing, in pieces of any size. A header with no jobs is an empty queue.
class SqueueReader {
 public:
  explicit SqueueReader(const GpuGres& gpu_gres = {});
  SqueueReader(const SqueueReader&) = delete;

  void Feed(std::string_view text) { table_.Feed(text); }
  absl::StatusOr<JobTable> Finish() &&;

 private:
  absl::Status ReadRow(Fields row);

  JobTableBuilder builder_;
  TableReader table_;
  std::string words_;  // Of the row being read.
  bool has_calendar_times_ = false;
};

}  // namespace slurmlens::slurm
