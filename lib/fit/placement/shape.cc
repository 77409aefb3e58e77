#include "fit/placement/shape.h"

namespace slurmlens::fit {
namespace {

// Above anything that a node has, and small enough that no product or sum of a few overflows.
constexpr uint64_t kTooMuch = uint64_t{1} << 44;

uint64_t Times(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kTooMuch : std::min(product, kTooMuch);
}

uint64_t RoundUp(uint64_t count, uint64_t unit) {
  return unit <= 1 ? count : DivideUp(count, unit) * unit;
}
uint32_t Narrow(uint64_t count) { return std::min<uint64_t>(count, UINT32_MAX); }

// The largest count from `low` to `high` that holds. `low` must.
uint32_t Largest(uint64_t low, uint64_t high, const auto& holds) {
  while (low < high) {
    const uint64_t middle = low + (high - low + 1) / 2;
    holds(middle) ? low = middle : high = middle - 1;
  }
  return Narrow(low);
}

// 0 where the node's GPUs are bound to none.
uint64_t FewestSocketsOf(uint64_t gpus, const NodeState& node) {
  return node.total.gpus == 0 ? 0 : DivideUp(gpus * node.node->gpu_sockets, node.total.gpus);
}

}  // namespace

bool MindsUnevenTasks(const Size& size, const SchedulingConfig& site) {
  return size.has_uneven_tasks() && (site.binds_tasks_to_gpus || size.gpus_per_task > 0);
}

Shape::Shape(const Size& size, const GpuKind* kind, const PartitionPolicy& partition,
             const Inventory& inventory)
    : size_(size),
      kind_(kind),
      memory_(*partition.partition, inventory.policy.config(), size.has_gpus()),
      exclusive_(size.exclusive || partition.rules->whole_nodes ||
                 inventory.policy.scheduling().allocates_nodes),
      tracks_memory_(inventory.policy.config() == nullptr ||
                     inventory.policy.config()->tracks_memory),
      one_task_per_core_(inventory.policy.scheduling().one_task_per_core ||
                         size.tasks_per_core == 1),
      allocates_sockets_(partition.rules->allocates_sockets) {
  // Given nodes and threads but no tasks, `sbatch` asks for a task on each thread of one core.
  if (!size_.has_tasks() && size_.threads_per_core > 1 && size_.has_exact_nodes())
    size_.tasks = size_.nodes * size_.threads_per_core;
  names_cpus_per_gpu_ = size_.cpus_per_gpu > 0;
  if (size_.tasks_per_gpu > 0) {
    const uint64_t gpus =
        size_.total_gpus > 0 ? size_.total_gpus : size_.gpus * std::max<uint64_t>(size_.nodes, 1);
    overrides_tasks_ = size.tasks > 0 && size.tasks != Times(gpus, size_.tasks_per_gpu);
    size_.tasks = 0;
  }
  // A job of one task on each node names its CPUs with --cpus-per-task.
  if (!size_.has_tasks() && size_.cpus_per_task == 0 && !size_.has_mincpus)
    size_.cpus_per_task = std::exchange(size_.cpus, 0);
  if (size_.cpus_per_task == 0 && size_.cpus_per_gpu == 0)
    size_.cpus_per_gpu = memory_.settings().default_cpus_per_gpu.value_or(0);
  size_.cpus_per_task = std::max<uint64_t>(size_.cpus_per_task, 1);
  // Above MaxMemPerCPU, Slurm gives each task more CPUs with less memory each.
  const std::optional<MemoryAmount>& max = memory_.settings().max;
  if (max && max->per_cpu && max->bytes >= kMiB && size_.memory_per_cpu > max->bytes / kMiB) {
    const uint64_t ratio = DivideUp(size_.memory_per_cpu, max->bytes / kMiB);
    size_.cpus_per_task = Times(size_.cpus_per_task, ratio);
    size_.memory_per_cpu = DivideUp(size_.memory_per_cpu, ratio);
  }
  const Totals& totals = inventory.partition_totals[partition.position];
  if (max && size_.all_memory && totals.first != nullptr)
    first_node_memory_ = totals.first->total.memory;
  if (max && !max->per_cpu && exclusive_) most_node_cpus_ = totals.most_cpus;
  const SchedulingConfig& site = inventory.policy.scheduling();
  const bool pairs_them =
      size_.gpus_per_task > 0 || (size_.total_gpus > 0 && size_.cpus_per_gpu > 0);
  const bool may_bind = kind != nullptr && !exclusive_ && size_.binding != Binding::kDisabled;
  enforces_binding_ = may_bind && (size_.binding == Binding::kEnforced || site.enforces_binding);
  binds_gpus_ = enforces_binding_ || (may_bind && site.binds_tasks_to_gpus && pairs_them);
  keeps_mincpus_beside_gpus_ =
      may_bind && site.binds_tasks_to_gpus && size_.has_mincpus && !size_.has_tasks();
  fills_cores_of_gpus_ = site.binds_tasks_to_gpus && !size_.has_tasks();
  SetNodes(*partition.rules);
}

void Shape::SetNodes(const PartitionRules& rules) {
  tasks_ = size_.tasks;
  gpus_ = size_.total_gpus;
  if (size_.gpus_per_task > 0 && gpus_ > 0)
    tasks_ = std::max(tasks_, DivideUp(std::exchange(gpus_, 0), size_.gpus_per_task));
  least_ = {Narrow(std::max<uint64_t>(size_.tasks_per_node, 1)),
            Narrow(gpus_ > 0 ? std::max<uint64_t>(size_.gpus, 1) : size_.gpus)};
  least_ = Completed(least_);
  min_nodes_ = size_.nodes > 0 ? size_.nodes : std::max(rules.min_nodes, 1U);
  // A total beside an amount for each node fixes the number of nodes.
  uint64_t implied = 0;
  if (size_.tasks_per_node > 0) implied = DivideUp(std::exchange(tasks_, 0), size_.tasks_per_node);
  if (size_.gpus > 0) implied = std::max(implied, DivideUp(std::exchange(gpus_, 0), size_.gpus));
  min_nodes_ = std::max(min_nodes_, implied);
  const bool open = size_.nodes == 0 && implied == 0 && !is_fixed();
  max_nodes_ = open ? UINT32_MAX : std::max(min_nodes_, size_.max_nodes);
  // Each node has a task and a GPU. `sbatch` drops the nodes that would have no task.
  if (tasks_ > 0) min_nodes_ = std::min(min_nodes_, tasks_);
  for (const uint64_t total : {tasks_, gpus_}) {
    if (total > 0) max_nodes_ = std::min(max_nodes_, total);
  }
  if (is_fixed()) max_nodes_ = min_nodes_;
}

bool Shape::defaults_to_all_memory() const {
  return !size_.names_memory() && memory_.kind() == usage::MemoryPolicy::Default::kWholeNode;
}

bool Shape::IsMiscounted(uint64_t tasks, uint64_t cpus_per_task, const NodeState& node) const {
  if (kind_ == nullptr || tasks <= 1 || cpus_per_task <= 1 ||
      cpus_per_task % node.cpus_per_core == 0)
    return false;
  if (size_.tasks_per_node == 0) return !exclusive_ && has_memory_by_cpu();
  return Memory(1, 1, 0) != Memory(2, 2, 0);
}

NodeAllocation Shape::Completed(NodeAllocation share) const {
  share.gpus = std::max(share.gpus, Narrow(Times(share.tasks, size_.gpus_per_task)));
  if (size_.tasks_per_gpu > 0) share.tasks = Narrow(Times(share.gpus, size_.tasks_per_gpu));
  return share;
}

uint64_t Shape::CpusBesideGpu() const {
  if (size_.cpus_per_gpu > 0) return size_.cpus_per_gpu;
  return size_.gpus_per_task > 0 ? DivideUp(size_.cpus_per_task, size_.gpus_per_task) : 1;
}

uint32_t Shape::CpusPerUnit(const NodeState& node) const {
  if (!allocates_sockets_) return node.cpus_per_unit;
  return *allocates_sockets_ ? Narrow(node.total.cpus / node.details->sockets) : node.cpus_per_core;
}

uint64_t Shape::CpusOfTasks(NodeAllocation share, uint32_t cpus_per_task_unit) const {
  return Times(share.tasks, RoundUp(size_.cpus_per_task, cpus_per_task_unit));
}

uint64_t Shape::CpusOfGpus(NodeAllocation share) const {
  return Times(share.gpus, size_.cpus_per_gpu);
}

// Above MaxMemPerCPU, Slurm gives each task more CPUs.
uint64_t Shape::CpusOfMemory(NodeAllocation share) const {
  const std::optional<MemoryAmount>& max = memory_.settings().max;
  if (!max || !max->per_cpu || max->bytes < kMiB) return 0;
  return RoundUp(DivideUp(std::max(size_.memory, first_node_memory_), max->bytes / kMiB),
                 share.tasks);
}

bool Shape::RaisesCpusForMemory(NodeAllocation share) const {
  return CpusOfMemory(share) > CpusOfTasks(share, 1);
}

uint64_t Shape::Cpus(NodeAllocation share, uint32_t cpus_per_task_unit) const {
  return std::max(
      {CpusOfTasks(share, cpus_per_task_unit), CpusOfGpus(share), CpusOfMemory(share), size_.cpus});
}

uint64_t Shape::Memory(uint64_t cpus, uint64_t gpus, uint64_t all) const {
  if (size_.all_memory) return all;
  // A node must then only have as much as the job names.
  if (!tracks_memory_) return std::max(size_.memory, size_.memory_per_cpu);
  return TrackedMemory(cpus, gpus);
}

uint64_t Shape::TrackedMemory(uint64_t cpus, uint64_t gpus) const {
  if (size_.all_memory) return 0;
  if (size_.memory > 0) return size_.memory;
  if (size_.memory_per_cpu > 0) return Times(cpus, size_.memory_per_cpu);
  if (size_.memory_per_gpu > 0) return Times(gpus, size_.memory_per_gpu);
  return std::min(memory_.AskedBytes(gpus, cpus) / kMiB, kTooMuch);
}

NodeResources Shape::Asked(NodeAllocation share) const {
  const uint64_t cpus = Cpus(share, 1);
  return {cpus, Memory(cpus, share.gpus, 0), share.gpus};
}

std::pair<NodeResources, NodeResources> Shape::GivenAndAsked(NodeAllocation share,
                                                             const NodeState& node) const {
  NodeResources given = Need(share, node);
  if (!tracks_memory_) given.memory = 0;
  const uint64_t cpus = Cpus(share, 1);
  if (CpusPerUnit(node) == 1 && !exclusive_) given.cpus = cpus;  // Without its unused threads.
  return {given, {cpus, TrackedMemory(cpus, share.gpus), share.gpus}};
}

NodeResources Shape::AskedInAll(uint64_t nodes) const {
  const NodeAllocation all = Completed({Narrow(std::max(tasks_, Times(nodes, least_.tasks))),
                                        Narrow(std::max(gpus_, Times(nodes, least_.gpus)))});
  const NodeResources each = Asked(least_);
  const NodeResources whole = Asked(all);
  return {std::max(whole.cpus, Times(nodes, each.cpus)),
          std::max(whole.memory, Times(nodes, each.memory)), whole.gpus};
}

// Slurm checks it before it has nodes, and takes the tasks to be spread over as many as are named.
// Memory by the GPU escapes the cap, and so do the CPUs that come with GPUs.
uint64_t Shape::CappedMemory() const {
  if (size_.all_memory) return first_node_memory_;
  const uint64_t nodes = std::max(size_.nodes, size_.max_nodes);
  const uint64_t tasks =
      std::max({uint64_t{1}, size_.tasks_per_node, nodes > 0 ? DivideUp(size_.tasks, nodes) : 0});
  return TrackedMemory(std::max(Cpus({Narrow(tasks), 0}, 1), most_node_cpus_), 0);
}

NodeResources Shape::Need(NodeAllocation share, const NodeState& node) const {
  // A job that leaves some of each core's threads unused is still given whole cores.
  const uint64_t all_threads = node.cpus_per_core;
  const uint64_t threads =
      size_.threads_per_core > 0 ? std::min(size_.threads_per_core, all_threads) : all_threads;
  uint64_t cpus = Cpus(share, one_task_per_core_ ? Narrow(threads) : 1);
  if (threads < all_threads) cpus = Times(DivideUp(cpus, threads), all_threads);
  if (CountsCoresAsCpus()) {
    cpus = std::max(cpus, Times(size_.cpus, all_threads));
    if (fills_cores_of_gpus_)
      cpus = std::max(cpus, std::min(Times(Cpus(share, 1), all_threads), node.free.cpus));
  }
  if (size_.tasks_per_core > 1)
    cpus = std::max(cpus, Times(DivideUp(share.tasks, size_.tasks_per_core), all_threads));
  // Each socket of its GPUs gives it all its CPUs or none.
  if (CpusPerUnit(node) > all_threads && (binds_gpus_ || size_.gpus_per_task > 0))
    cpus = std::max(cpus, Times(FewestSocketsOf(share.gpus, node), CpusPerUnit(node)));
  NodeResources need{.cpus = RoundUp(cpus, CpusPerUnit(node)), .gpus = share.gpus};
  if (exclusive_) {
    need.gpus = std::max<uint64_t>(need.gpus, kind_ != nullptr ? node.Count(*kind_).total : 0);
    need.cpus = std::max({need.cpus, node.total.cpus, Times(need.gpus, size_.cpus_per_gpu)});
  }
  need.memory = Memory(threads < all_threads ? need.cpus / all_threads * threads : need.cpus,
                       need.gpus, node.total.memory);
  return need;
}

uint64_t Shape::MostCpusBySocket(NodeAllocation share, const NodeState& node) const {
  uint64_t sockets = node.details->sockets;
  uint64_t each = DivideUp(node.total.cpus, sockets);
  if (size_.tasks_per_socket > 0 && !exclusive_ && !one_task_per_core_ &&
      size_.threads_per_core == 0)
    each = std::min(
        each, RoundUp(Times(size_.tasks_per_socket, size_.cpus_per_task), node.cpus_per_core));
  // Slurm takes a socket's GPUs before the next one's, unless each GPU brings its CPUs.
  const uint64_t bound = node.node->gpu_sockets;
  if (enforces_binding_ && bound > 0 && node.total.gpus > 0) {
    const bool spreads = size_.cpus_per_gpu > 0 || size_.gpus_per_task > 0;
    sockets = std::min({sockets, bound, spreads ? share.gpus : FewestSocketsOf(share.gpus, node)});
  }
  return sockets * each;
}

bool Shape::HasMinCpusBeyondGpus(NodeAllocation share, const NodeState& node) const {
  if (!keeps_mincpus_beside_gpus_ || node.node->gpu_sockets == 0) return false;
  const uint64_t beside =
      FewestSocketsOf(share.gpus, node) * (node.total.cpus / node.details->sockets);
  return size_.cpus > std::max(beside, CpusOfTasks(share, 1));
}

bool Shape::Holds(const NodeResources& room, NodeAllocation share, const NodeState& node) const {
  if (room.gpus < share.gpus || room.cpus < share.tasks) return false;
  if (size_.threads_per_core > node.cpus_per_core || HasMinCpusBeyondGpus(share, node) ||
      (size_.tasks_per_socket > 0 && share.tasks > size_.tasks_per_socket * node.details->sockets))
    return false;
  const NodeResources need = Need(share, node);
  if (CountsCoresAsCpus() && size_.threads_per_core == 0 &&
      Memory(Times(Cpus(share, 1), node.cpus_per_core), share.gpus, 0) > room.memory)
    return false;
  if ((enforces_binding_ || size_.tasks_per_socket > 0) &&
      Cpus(share, 1) > MostCpusBySocket(share, node))
    return false;
  // Cores that RestrictedCoresPerGPU keeps for the GPUs that the job leaves.
  const uint64_t kept =
      exclusive_ ? 0 : node.restricted_cpus_per_gpu * Less(node.free.gpus, need.gpus);
  return need.gpus <= room.gpus && need.cpus + kept <= room.cpus &&
         std::max<uint64_t>(need.memory, 1) <= room.memory;
}

NodeAllocation Shape::Most(const NodeResources& room, const NodeState& node) const {
  if (!Holds(room, least_, node)) return {};
  NodeAllocation most = least_;
  if (tasks_ > 0) {
    most.tasks = Largest(most.tasks, std::min(tasks_, room.cpus), [&](uint64_t tasks) {
      return Holds(room, Completed({Narrow(tasks), least_.gpus}), node);
    });
    most = Completed(most);
  }
  if (gpus_ > 0) {
    most.gpus = Largest(most.gpus, std::min(gpus_, room.gpus), [&](uint64_t gpus) {
      return Holds(room, Completed({most.tasks, Narrow(gpus)}), node);
    });
    most = Completed(most);
  }
  return most;
}

NodeResources Shape::Whole(const NodeState& node) const {
  return {node.total.cpus, node.total.memory, kind_ != nullptr ? node.Count(*kind_).total : 0};
}

uint64_t Shape::TimesOn(const NodeState& node) const {
  const NodeResources whole = Whole(node);
  const NodeResources need = Need(least_, node);
  const auto times = [](uint64_t all, uint64_t one) { return one == 0 ? UINT32_MAX : all / one; };
  return std::min({times(whole.cpus, need.cpus), times(whole.memory, need.memory),
                   times(whole.gpus, need.gpus)});
}

NodeResources Shape::Free(const NodeState& node) const {
  return {node.free.cpus, tracks_memory_ ? node.free.memory : node.total.memory,
          kind_ != nullptr ? node.Count(*kind_).free : 0};
}

}  // namespace slurmlens::fit
