#include "collect/sources/hidden_nodes.h"

#include <map>

#include "base/hostlist.h"
#include "slurm/commands/sinfo.h"

namespace slurmlens::collect {
namespace {

using Slot = SnapshotSlot<&Snapshot::layout, &Layout::hidden_nodes>;

// The name without its digits, and the partitions.
using Kind = std::pair<std::string, std::vector<std::string>>;

std::map<Kind, std::vector<std::string>> HiddenByKind(const Layout& layout) {
  if (!layout.config || !layout.config->scheduling.hides_cloud_nodes || !layout.partitions ||
      !layout.nodes) {
    return {};
  }
  std::map<std::string, std::vector<std::string>> partitions_of;
  for (const Partition& partition : *layout.partitions) {
    const auto names = ExpandHostlist(partition.rules ? partition.rules->nodes : "");
    if (!names.ok()) continue;
    for (const std::string& name : *names) {
      if (!layout.nodes->details.contains(name)) partitions_of[name].push_back(partition.name);
    }
  }
  std::map<Kind, std::vector<std::string>> kinds;
  for (const auto& [name, partitions] : partitions_of) {
    std::string letters = name;
    std::erase_if(letters, IsDigit);
    kinds[{letters, partitions}].push_back(name);
  }
  return kinds;
}

absl::StatusOr<HiddenNodes> Read(CommandRunner& runner, const Layout& layout,
                                 const GpuGres& gpu_gres) {
  HiddenNodes hidden;
  size_t asked = 0;
  for (const auto& [kind, names] : HiddenByKind(layout)) {
    if (asked++ >= kMaxHiddenNodesAsked) {
      hidden.undescribed += names.size();
      continue;
    }
    const Command command{"sinfo",
                          {"--all", "--local", "--Node", "--nodes=" + names[0],
                           "--Format=" + slurm::SinfoFormat(FreshSeparator())},
                          "sinfo-hidden.txt"};
    ASSIGN_OR_RETURN(const NodeTable table, runner.Read<slurm::SinfoReader>(command, gpu_gres));
    // A FUTURE node is not described even so.
    const auto described = std::ranges::find(table.nodes, names[0], &Node::name);
    if (described == table.nodes.end()) continue;
    for (const std::string& name : names) {
      Node& node = hidden.nodes.emplace_back(*described);
      node.name = name;
      node.partitions = kind.second;
    }
  }
  return hidden;
}

}  // namespace

SourceCommand HiddenNodesCommand(const GpuGres& gpu_gres) {
  const auto read = [gpu_gres](CommandRunner& runner, const Snapshot& current) {
    return Slot::ReadingOf(Read(runner, current.layout, gpu_gres));
  };
  return {"sinfo --nodes", read, Slot::Clear};
}

}  // namespace slurmlens::collect
