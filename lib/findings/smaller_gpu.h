#pragma once

#include "findings/next_request.h"

namespace slurmlens::findings {

struct GpuChoice {
  const NodeGpus* gpus = nullptr;
  uint64_t memory_bytes = 0;
  std::string_view partition;
};

// The least memory that a GPU of this model is sold with. Slurm does not know it.
std::optional<uint64_t> MemoryOfModel(std::string_view model);

// The smallest model that has `bytes` and is smaller than the job's. It is in the job's partition
// or one that admits everyone, on nodes that could take `request`.
std::optional<GpuChoice> FindSmallerGpu(const Job& job, const NextRequest& request, uint64_t bytes,
                                        const usage::Cluster& cluster);

}  // namespace slurmlens::findings
