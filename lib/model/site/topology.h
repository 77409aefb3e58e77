#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace slurmlens {

// Which nodes one job may have together.
struct Topology {
  enum class Kind : uint8_t { kFlat, kTrees, kBlocks, kUnknown };

  Kind kind = Kind::kFlat;
  // A hostlist for each switch, or for each of the smallest blocks in their order.
  std::vector<std::string> parts;
  std::vector<uint32_t> block_sizes;  // In nodes, ascending.

  bool operator==(const Topology&) const = default;
};

using Topologies = std::map<std::string, Topology>;  // By name. The default has none.

}  // namespace slurmlens
