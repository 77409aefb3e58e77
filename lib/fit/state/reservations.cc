#include "fit/state/reservations.h"

namespace slurmlens::fit {
namespace {

// Where Slurm does not list each node's cores, each has at least one.
void AddParts(const Inventory& inventory, ReservedNodes& reserved) {
  const Reservation& reservation = *reserved.reservation;
  uint64_t all_cores = 0;
  reserved.nodes.ForEach([&](NodeId id) {
    all_cores += inventory.nodes[id].total.cpus / inventory.nodes[id].cpus_per_core;
  });
  const uint64_t cores = reservation.cores.value_or(0);
  if (cores == 0 || cores >= all_cores) return;
  const uint64_t nodes = reserved.nodes.size();
  const uint64_t gpus = reservation.gpus.value_or(0);
  reserved.nodes.ForEach([&](NodeId id) {
    const uint64_t threads = inventory.nodes[id].cpus_per_core;
    reserved.parts[id] = {
        .most = {.cpus = std::max<uint64_t>(Less(cores + 1, nodes), 1) * threads, .gpus = gpus},
        .least = {.cpus = (nodes == 1 ? cores : 1) * threads,
                  .gpus = nodes == 1 ? gpus : std::min<uint64_t>(gpus, 1)}};
  });
  for (const auto& [name, count] : reservation.cores_by_node) {
    const std::optional<NodeId> id = inventory.FindNode(name);
    if (!id) continue;
    ReservedPart& part = reserved.parts[*id];
    part.most.cpus = part.least.cpus = uint64_t{count} * inventory.nodes[*id].cpus_per_core;
  }
}

}  // namespace

void AddReservations(Inventory& inventory, const std::vector<Reservation>& reservations) {
  for (const Reservation& one : reservations)
    inventory.reservations.push_back({&one, one.start_time, one.end_time, inventory.NoNodes()});
  std::ranges::stable_sort(inventory.reservations, {}, &ReservedNodes::start);
  for (uint32_t i = 0; i < inventory.reservations.size(); ++i) {
    ReservedNodes& reserved = inventory.reservations[i];
    for (const std::string& name : reserved.reservation->nodes) {
      const std::optional<NodeId> id = inventory.FindNode(name);
      if (!id || reserved.nodes.Has(*id)) continue;
      reserved.nodes.Add(*id);
      inventory.nodes[*id].reservations.push_back(i);
    }
    inventory.with_reservations |= reserved.nodes;
    AddParts(inventory, reserved);
    inventory.has_partial_reservations |= !reserved.parts.empty();
  }
}

}  // namespace slurmlens::fit
