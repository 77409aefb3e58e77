#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "model/gpus/gpu_set.h"
#include "model/jobs/job.h"

namespace slurmlens {

// One run of a job. A job that is requeued, or that gives up nodes, keeps its id.
struct RunKey {
  static RunKey Of(const Job& job) {
    return {job.raw_id, job.start_time.value_or(0), job.restart_count.value_or(0),
            static_cast<uint32_t>(job.nodes.size())};
  }

  bool operator==(const RunKey&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const RunKey& run) {
    return Hash::combine(std::move(hash), run.raw_id);
  }

  uint32_t raw_id = 0;
  UnixTime start_time = 0;
  uint32_t restarts = 0;
  uint32_t nodes = 0;
};

// Which GPUs a run holds, in the order of Job::nodes. They do not change during the run. Empty if
// Slurm was asked, and did not tell.
using JobGpuIndices = absl::InlinedVector<GpuSet, 1>;

struct GpuIndexTable {
  // Null if the run has no entry.
  const JobGpuIndices* Find(const RunKey& run) const {
    const auto found = by_run.find(run);
    return found != by_run.end() ? &found->second : nullptr;
  }

  absl::flat_hash_map<RunKey, JobGpuIndices> by_run;
};

}  // namespace slurmlens
