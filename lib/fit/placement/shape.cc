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

}  // namespace

Shape::Shape(const Size& size, const GpuKind* kind, const PartitionPolicy& partition,
             const Policy& policy)
    : size_(size),
      kind_(kind),
      memory_(*partition.partition, policy.config(), size.has_gpus()),
      exclusive_(size.exclusive || partition.rules->whole_nodes ||
                 policy.scheduling().allocates_nodes),
      tracks_memory_(policy.config() == nullptr || policy.config()->tracks_memory),
      one_task_per_core_(policy.scheduling().one_task_per_core) {
  // A job of one task on each node names its CPUs with --cpus-per-task.
  if (!size_.has_tasks() && size_.cpus_per_task == 0)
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

bool Shape::IsMiscounted(Share share, const NodeState& node) const {
  const bool by_cpu = Memory(1, share.gpus, 0) != Memory(2, share.gpus, 0);
  return kind_ != nullptr && !exclusive_ && by_cpu && share.tasks > 1 && size_.cpus_per_task > 1 &&
         size_.cpus_per_task % node.cpus_per_core != 0;
}

Share Shape::Completed(Share share) const {
  share.gpus = std::max(share.gpus, Narrow(Times(share.tasks, size_.gpus_per_task)));
  return share;
}

uint64_t Shape::Cpus(Share share, uint32_t cpus_per_task_unit) const {
  uint64_t cpus = std::max({Times(share.tasks, RoundUp(size_.cpus_per_task, cpus_per_task_unit)),
                            Times(share.gpus, size_.cpus_per_gpu), size_.cpus});
  // Above MaxMemPerCPU, Slurm gives the job more CPUs.
  const std::optional<MemoryAmount>& max = memory_.settings().max;
  if (max && max->per_cpu && max->bytes >= kMiB)
    cpus = std::max(cpus, DivideUp(size_.memory, max->bytes / kMiB));
  return cpus;
}

uint64_t Shape::Memory(uint64_t cpus, uint64_t gpus, uint64_t all) const {
  if (size_.all_memory) return all;
  if (size_.memory > 0) return size_.memory;
  if (size_.memory_per_cpu > 0) return Times(cpus, size_.memory_per_cpu);
  if (size_.memory_per_gpu > 0) return Times(gpus, size_.memory_per_gpu);
  return std::min(memory_.DefaultBytes(gpus, cpus, 1) / kMiB, kTooMuch);
}

Room Shape::Asked(Share share) const {
  const uint64_t cpus = Cpus(share, 1);
  return {cpus, Memory(cpus, share.gpus, 0), share.gpus};
}

Room Shape::Need(Share share, const NodeState& node) const {
  Room need{
      .cpus = RoundUp(Cpus(share, one_task_per_core_ ? node.cpus_per_core : 1), node.cpus_per_unit),
      .gpus = share.gpus};
  if (exclusive_) {
    need.cpus = std::max(need.cpus, node.total.cpus);
    need.gpus = std::max<uint64_t>(need.gpus, kind_ != nullptr ? node.Count(*kind_).total : 0);
  }
  need.memory = Memory(need.cpus, need.gpus, node.total.memory);
  return need;
}

bool Shape::Holds(const Room& room, Share share, const NodeState& node) const {
  if (room.gpus < share.gpus || room.cpus < share.tasks) return false;
  const Room need = Need(share, node);
  // Cores that RestrictedCoresPerGPU keeps for the GPUs that the job leaves.
  const uint64_t kept =
      exclusive_ ? 0 : node.restricted_cpus_per_gpu * Less(node.free.gpus, need.gpus);
  return need.gpus <= room.gpus && need.cpus + kept <= room.cpus &&
         std::max<uint64_t>(need.memory, 1) <= room.memory;
}

Share Shape::Most(const Room& room, const NodeState& node) const {
  if (!Holds(room, least_, node)) return {};
  Share most = least_;
  if (tasks_ > 0) {
    most.tasks = Largest(most.tasks, std::min(tasks_, room.cpus), [&](uint64_t tasks) {
      return Holds(room, Completed({Narrow(tasks), least_.gpus}), node);
    });
    most = Completed(most);
  }
  if (gpus_ > 0) {
    most.gpus = Largest(most.gpus, std::min(gpus_, room.gpus), [&](uint64_t gpus) {
      return Holds(room, {most.tasks, Narrow(gpus)}, node);
    });
  }
  return most;
}

Room Shape::Whole(const NodeState& node) const {
  return {node.total.cpus, node.total.memory, kind_ != nullptr ? node.Count(*kind_).total : 0};
}

Room Shape::Free(const NodeState& node) const {
  return {node.free.cpus, tracks_memory_ ? node.free.memory : node.total.memory,
          kind_ != nullptr ? node.Count(*kind_).free : 0};
}

}  // namespace slurmlens::fit
