#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/jobs/job.h"
#include "model/site/node.h"

namespace slurmlens::slurm {

// No node or job has more GPUs or shards of one type. A larger count is unreadable.
inline constexpr uint64_t kMaxGresCount = 1 << 24;

// One item of a GRES list. Its text points into the input.
struct Gres {
  std::string_view name;  // "shard", "mps", or one that counts as a GPU.
  bool is_gpu = false;
  std::string_view type;
  uint32_t count = 0;
  std::string_view detail;  // What is in its brackets: "IDX:0,2-3".
};

// Reads the GPU, shard and MPS items of a GRES list or a job's tres-per-* request, in any
// release's spelling: "gpu:a100:4(S:0)", "gres:gpu:2", "cpu=2,gres/gpu=2", "gres/gpu:a100".
// Other resources are passed over unread.
absl::StatusOr<std::vector<Gres>> ParseGres(std::string_view list, const GpuGres& gpu_gres);

// Combines a node's Gres and GresUsed into one entry per GRES name and type.
absl::StatusOr<std::vector<NodeGpus>> ParseNodeGpus(std::string_view total, std::string_view used,
                                                    const GpuGres& gpu_gres);

// A node's shards, MPS and other GRES. An item that cannot be read is left out.
std::vector<NodeGres> ParseOtherGres(std::string_view total, std::string_view used,
                                     const GpuGres& gpu_gres);

// To how many sockets a node's Gres binds GPUs.
uint32_t CountGpuSockets(std::string_view total, const GpuGres& gpu_gres);

// Which of each entry's GPUs a node's GresUsed lists as held whole. Empty if it lists none.
std::vector<GpuSet> ParseHeldGpus(std::span<const NodeGpus> gpus, std::string_view used,
                                  const GpuGres& gpu_gres);

// Sets the GPUs and their indices from a job's GRES on one node. They go into `arena`.
absl::Status SetHeldGpus(std::string_view list, const GpuGres& gpu_gres, CompactArena& arena,
                         Placement& placement);

// The first name in a GRES list that sites give to GPUs or accelerators, such as "dcu". Or nothing.
std::string_view NameLikeGpu(std::string_view list);

}  // namespace slurmlens::slurm
