#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "model/gpu_set.h"
#include "model/job.h"

namespace slurmlens {

// Which GPUs one run of a job holds. They do not change during the run.
struct JobGpuIndices {
  using ByNode = absl::InlinedVector<GpuSet, 1>;

  static JobGpuIndices Of(const Job& job, ByNode by_node) {
    return {job.start_time.value_or(0), job.restart_count.value_or(0),
            static_cast<uint32_t>(job.nodes.size()), std::move(by_node)};
  }
  // A job that is requeued, or that gives up nodes, keeps its id.
  bool IsOf(const Job& job) const {
    return start_time == job.start_time.value_or(0) && restarts == job.restart_count.value_or(0) &&
           nodes == job.nodes.size();
  }

  UnixTime start_time = 0;
  uint32_t restarts = 0;
  uint32_t nodes = 0;
  ByNode by_node;  // In the order of Job::nodes. Empty if Slurm was asked, and did not tell.
};

struct GpuIndexTable {
  // Null if the job's run has no entry.
  const JobGpuIndices* Find(const Job& job) const {
    const auto found = by_raw_id.find(job.raw_id);
    return found != by_raw_id.end() && found->second.IsOf(job) ? &found->second : nullptr;
  }

  absl::flat_hash_map<uint32_t, JobGpuIndices> by_raw_id;
};

}  // namespace slurmlens
