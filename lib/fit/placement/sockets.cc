#include "fit/placement/sockets.h"

namespace slurmlens::fit {
namespace {

struct Socket {
  uint64_t free_cpus = 0;
  uint64_t free_gpus = 0;
  uint64_t held_gpus = 0;
};

// GPUs are numbered socket by socket, and Slurm hands out the lowest first.
std::vector<Socket> SocketsWithGpus(const NodeState& node) {
  const uint64_t sockets = node.details->sockets;
  const uint64_t bound = std::clamp<uint64_t>(node.node->gpu_sockets, 1, sockets);
  const uint64_t held_count = Less(node.total.gpus, node.free.gpus);
  GpuSet held = 0;
  for (const GpuSet some : node.node->held_gpus) held |= some;
  if (CountOf(held) != held_count) held = FirstGpus(held_count);
  std::vector<Socket> all(sockets, {.free_cpus = node.total.cpus / sockets});
  for (uint32_t gpu = 0; gpu < std::min<uint64_t>(node.total.gpus, kMaxGpusInSet); ++gpu) {
    Socket& socket = all[gpu * bound / node.total.gpus];
    ++((held & GpuAt(gpu)) != 0 ? socket.held_gpus : socket.free_gpus);
  }
  return all;
}

// Slurm puts a job's CPUs beside its GPUs if it can, and spreads other jobs' over the sockets.
void TakeUsedCpus(const NodeState& node, std::vector<Socket>& sockets) {
  uint64_t used = node.total.cpus - node.free.cpus;
  uint64_t beside_gpus = 0;
  for (const NodeJob& other : node.jobs) beside_gpus += other.gpus > 0 ? other.cpus : 0;
  const auto take = [&](Socket& socket, uint64_t cpus) {
    const uint64_t taken = std::min({cpus, used, socket.free_cpus});
    socket.free_cpus -= taken;
    used -= taken;
  };
  const uint64_t held = std::max<uint64_t>(Less(node.total.gpus, node.free.gpus), 1);
  for (Socket& socket : sockets) take(socket, DivideUp(beside_gpus * socket.held_gpus, held));
  while (used > 0 && std::ranges::any_of(sockets, &Socket::free_cpus)) {
    const uint64_t each = DivideUp(used, sockets.size());
    for (Socket& socket : sockets) take(socket, each);
  }
}

}  // namespace

NodeResources LikelyFreeOnGpuSockets(const Shape& shape, const NodeState& node,
                                     NodeResources free) {
  if (node.details->sockets == 1 || free.gpus == 0) return free;
  std::vector<Socket> sockets = SocketsWithGpus(node);
  TakeUsedCpus(node, sockets);
  const uint64_t each = std::min(shape.CpusBesideGpu(), node.total.cpus / sockets.size());
  NodeResources usable;
  for (const Socket& socket : sockets) {
    const uint64_t gpus = each > 1 ? std::min(socket.free_gpus, socket.free_cpus / each)
                                   : (socket.free_cpus > 0 ? socket.free_gpus : 0);
    usable.gpus += gpus;
    usable.cpus += gpus > 0 ? socket.free_cpus : 0;
  }
  return {std::min(free.cpus, usable.cpus), free.memory, std::min(free.gpus, usable.gpus)};
}

NodeSet NodesWithUnknownSockets(const Inventory& inventory, const Shape& shape) {
  if (shape.counts_sockets()) return inventory.with_sockets_in_use;
  return shape.binds_gpus() ? inventory.with_sockets_in_use & inventory.with_bound_gpus
                            : inventory.NoNodes();
}

bool FitsAnyLayout(const Shape& shape, NodeAllocation allocation, const NodeState& node) {
  const uint64_t used = node.total.cpus - node.free.cpus;
  return used + shape.Need(allocation, node).cpus <= node.total.cpus / node.details->sockets;
}

}  // namespace slurmlens::fit
