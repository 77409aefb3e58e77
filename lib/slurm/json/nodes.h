#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "slurm/json/stream.h"
#include "slurm/records/node_table.h"

namespace slurmlens::slurm {

// Reads `sinfo --json` with or without -N, `scontrol show nodes --json` or slurmrestd's /nodes, of
// any release, in pieces of any size.
class JsonNodesReader {
 public:
  explicit JsonNodesReader(const GpuGres& gpu_gres = {});
  JsonNodesReader(const JsonNodesReader&) = delete;

  void Feed(std::string_view text) { stream_.Feed(text); }
  const JsonStream& stream() const { return stream_; }
  absl::StatusOr<NodeTable> Finish() &&;

 private:
  absl::Status ReadNode(JsonValue record);
  absl::Status ReadRow(JsonValue row);

  NodeTableBuilder builder_;
  JsonStream stream_;
  absl::flat_hash_set<std::string> exact_;
  // Nodes whose figures are only bounds. A row of another partition may still give exact ones.
  std::vector<Node> bounded_;
};

}  // namespace slurmlens::slurm
