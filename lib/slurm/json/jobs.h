#pragma once

#include <string_view>

#include "slurm/json/stream.h"
#include "slurm/records/job_table.h"

namespace slurmlens::slurm {

// Reads `squeue --json` of any release, in pieces of any size. An empty list is an empty queue.
class JsonJobsReader {
 public:
  explicit JsonJobsReader(const GpuGres& gpu_gres = {});
  JsonJobsReader(const JsonJobsReader&) = delete;

  void Feed(std::string_view text) { stream_.Feed(text); }
  absl::StatusOr<JobTable> Finish() &&;

 private:
  absl::Status ReadJob(JsonValue record);

  JobTableBuilder builder_;
  JsonStream stream_;
};

}  // namespace slurmlens::slurm
