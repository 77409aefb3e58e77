#include "base/text.h"
#include "slurm/commands/scontrol.h"
#include "slurm/text/key_values.h"

namespace slurmlens::slurm {

// Each switch or block has one line, and a flat topology has none. A switch lists all the nodes
// below it. Up to 24.05 a block's size is not shown.
absl::StatusOr<Topology> ParseTopology(std::string_view output) {
  using Kind = Topology::Kind;
  Topology topology;
  for (const std::string_view line : Split(output, "\r\n")) {
    KeyValues record;
    record.AddLine(line);
    const bool is_switch = !record["SwitchName"].empty();
    const bool is_block = !record["BlockName"].empty();
    const uint32_t size = ParseNumber<uint32_t>(record["BlockSize"]).value_or(0);
    if (size > 0 && !Contains(topology.block_sizes, size)) topology.block_sizes.push_back(size);
    if (is_switch || is_block) topology.parts.emplace_back(record["Nodes"]);
    if (is_switch || (is_block && size > 0)) {
      if (topology.kind == Kind::kFlat) topology.kind = is_switch ? Kind::kTrees : Kind::kBlocks;
    } else if (!record["Nodes"].empty() && record["AggregatedBlock"].empty()) {
      topology.kind = Kind::kUnknown;
    }
  }
  std::ranges::sort(topology.block_sizes);
  return topology;
}

}  // namespace slurmlens::slurm
