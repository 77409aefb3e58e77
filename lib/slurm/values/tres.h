#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/gpus/gpu_gres.h"
#include "model/jobs/job.h"

namespace slurmlens::slurm {

// The fields in which Slurm says what a job holds or asks for.
struct ResourceFields {
  std::string_view tres;  // The allocation of a started job, the request of a pending one.
  std::string_view per_job;
  std::string_view per_node;
  std::string_view per_socket;
  std::string_view per_task;
  uint32_t nodes = 1;
  uint32_t sockets_per_node = 1;
  uint32_t tasks = 1;
};

struct Resources {
  std::optional<uint32_t> nodes;
  std::optional<uint32_t> cpus;
  std::optional<uint64_t> memory_bytes;
  uint32_t gpus = 0;
  uint32_t shards = 0;
  uint32_t billing = 0;
  std::string_view gpu_gres;         // Points into the GpuGres.
  std::vector<TypedGpus> gpu_types;  // The part of `gpus` with a type. Points into the input.
};

// Takes GPUs from the TRES, and from the request where the TRES has none: a site need not track
// GPUs as a TRES, and tracks only some types.
absl::StatusOr<Resources> ParseResources(const ResourceFields& fields, const GpuGres& gpu_gres);

}  // namespace slurmlens::slurm
