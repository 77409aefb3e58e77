#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "model/node.h"

namespace slurmlens::slurm {

// Sets `node`'s state and flags from Slurm's words, base state first, in any case. Call it
// after the CPUs are set. An empty state is an error: it is never idle.
absl::Status SetNodeState(const std::vector<std::string_view>& words, Node& node);

// Gathers rows, of which a node may have one per partition, into a NodeTable.
class NodeTableBuilder {
 public:
  // The first row of a node decides all but its partitions.
  void AddNode(Node node);
  // The first row of a partition decides.
  void AddPartition(Partition partition);
  // Fails without a single node: an empty answer is not an empty cluster.
  absl::StatusOr<NodeTable> Build(Skipped skipped) &&;

 private:
  NodeTable table_;
  absl::flat_hash_map<std::string, size_t> positions_;
};

}  // namespace slurmlens::slurm
