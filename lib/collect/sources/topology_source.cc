#include "collect/sources/topology_source.h"

#include <set>

#include "slurm/commands/scontrol.h"

namespace slurmlens::collect {
namespace {

using TopologiesSlot = SnapshotSlot<&Snapshot::layout, &Layout::topologies>;

std::set<std::string> TopologyNames(const Layout& layout) {
  std::set<std::string> names;
  if (!layout.config || !layout.config->scheduling.has_topology || !layout.partitions) return names;
  for (const Partition& partition : *layout.partitions) {
    if (partition.rules && names.size() < kMaxTopologiesRead &&
        !partition.rules->topology.starts_with('-'))
      names.insert(partition.rules->topology);
  }
  return names;
}

absl::StatusOr<Topologies> ReadTopologies(CommandRunner& runner, const Layout& layout) {
  Topologies all;
  for (const std::string& name : TopologyNames(layout)) {
    Command command{
        "scontrol", {"show", "topology"}, fmt::format("scontrol-topology-{}.txt", all.size() + 1)};
    if (!name.empty()) command.arguments.push_back(name);
    ASSIGN_OR_RETURN(all[name], runner.Read(command, slurm::ParseTopology));
  }
  return all;
}

}  // namespace

SourceCommand TopologiesCommand() {
  const auto read = [](CommandRunner& runner, const Snapshot& current) {
    return TopologiesSlot::ReadingOf(ReadTopologies(runner, current.layout));
  };
  return {"scontrol show topology", read, TopologiesSlot::Clear};
}

}  // namespace slurmlens::collect
