#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "model/site/node.h"

namespace slurmlens::slurm {

// Sets `node`'s state and flags from Slurm's words, base state first, in any case. Call it
// after the CPUs are set. An empty state is an error: it is never idle.
absl::Status SetNodeState(const std::vector<std::string_view>& words, Node& node);

// Slurm gives a node one CPU for each thread, or one for each core.
inline uint32_t CpusPerCore(std::optional<uint32_t> cpus, uint64_t cores) {
  return cores == 0 ? 1 : std::max<uint64_t>(cpus.value_or(0) / cores, 1);
}

// Gathers rows, of which a node may have one per partition, into a NodeTable.
class NodeTableBuilder {
 public:
  explicit NodeTableBuilder(GpuGres gpu_gres) : gpu_gres_(std::move(gpu_gres)) {}

  // Sets a node's GPUs from its Gres and GresUsed.
  absl::Status ReadGpus(std::string_view total, std::string_view used, Node& node);
  // The first row of a node decides all but its partitions.
  void AddNode(Node node);
  // The first row of a partition decides.
  void AddPartition(Partition partition);
  // A cluster may have no nodes, but it fails if all that were listed are unreadable.
  absl::StatusOr<NodeTable> Build(Skipped skipped) &&;

 private:
  const GpuGres gpu_gres_;
  NodeTable table_;
  absl::flat_hash_map<std::string, size_t> positions_;
};

}  // namespace slurmlens::slurm
