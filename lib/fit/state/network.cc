#include "fit/state/network.h"

#include "base/hostlist.h"
#include "fit/state/inventory.h"

namespace slurmlens::fit {
namespace {

// Each node goes to the first list that has it.
void AddNetworkParts(const Inventory& inventory, std::span<const std::vector<std::string>> lists,
                     bool keeps_empty, Network& network) {
  network.part_of.assign(inventory.nodes.size(), Network::kNoPart);
  for (const std::vector<std::string>& names : lists) {
    std::vector<NodeId> nodes;
    for (const std::string& name : names) {
      const std::optional<NodeId> id = inventory.FindNode(name);
      if (!id || network.part_of[*id] != Network::kNoPart) continue;
      network.part_of[*id] = network.parts.size();
      nodes.push_back(*id);
    }
    std::ranges::sort(nodes);
    if (keeps_empty || !nodes.empty()) network.parts.push_back(std::move(nodes));
  }
}

}  // namespace

Network MakeNetwork(const Inventory& inventory, const Topologies* topologies,
                    const std::string& name) {
  using Kind = Topology::Kind;
  const SchedulingConfig& scheduling = inventory.policy.scheduling();
  if (!scheduling.has_topology) return {};
  if (topologies == nullptr || !topologies->contains(name)) return {.is_known = false};
  const Topology& topology = topologies->at(name);
  if (topology.kind == Kind::kUnknown) return {.is_known = false};
  if (topology.kind == Kind::kFlat || (topology.kind == Kind::kTrees && scheduling.ignores_trees))
    return {};
  std::vector<std::vector<std::string>> lists;
  for (const std::string& hostlist : topology.parts) {
    auto names = ExpandHostlist(hostlist);
    if (!names.ok()) return {.is_known = false};
    lists.push_back(*std::move(names));
  }
  Network network;
  const bool has_blocks = topology.kind == Kind::kBlocks;
  // A tree's top switch has the most nodes.
  if (!has_blocks) std::ranges::sort(lists, std::greater(), &std::vector<std::string>::size);
  AddNetworkParts(inventory, lists, has_blocks, network);
  if (!has_blocks)
    return network.parts.size() == 1 && network.parts[0].size() == inventory.nodes.size()
               ? Network()
               : network;
  network.block_size = topology.block_sizes[0];
  for (const uint32_t size : topology.block_sizes)
    network.blocks_joined.push_back(size / network.block_size);
  return network;
}

}  // namespace slurmlens::fit
