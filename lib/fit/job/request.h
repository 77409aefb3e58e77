#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fit/state/inventory.h"
#include "model/site/counted_list.h"

namespace slurmlens::fit {

// Whether a job's CPUs must be on the sockets of its GPUs.
enum class Binding : uint8_t { kAsTheSite, kEnforced, kDisabled };

// What a job asks for. Zero or empty leaves a thing to Slurm.
struct Size {
  uint64_t nodes = 0;
  uint64_t max_nodes = 0;  // For a range. Otherwise `nodes` is exact.
  uint64_t tasks = 0;
  uint64_t tasks_per_node = 0;
  uint64_t tasks_per_socket = 0;  // At most, as is the next.
  uint64_t tasks_per_core = 0;
  uint64_t tasks_per_gpu = 0;
  uint64_t threads_per_core = 0;  // How many of each core's it uses.
  uint64_t cpus = 0;              // On each node.
  uint64_t cpus_per_task = 0;
  uint64_t cpus_per_gpu = 0;
  uint64_t gpus = 0;  // On each node.
  uint64_t total_gpus = 0;
  uint64_t gpus_per_task = 0;
  uint64_t memory = 0;  // On each node.
  uint64_t memory_per_cpu = 0;
  uint64_t memory_per_gpu = 0;
  bool all_memory = false;
  bool exclusive = false;
  bool has_mincpus = false;  // Otherwise the `cpus` of a job without tasks are --cpus-per-task.
  Binding binding = Binding::kAsTheSite;

  bool operator==(const Size&) const = default;

  bool has_exact_nodes() const { return nodes > 0 && max_nodes <= nodes; }
  bool has_gpus() const { return gpus > 0 || total_gpus > 0 || gpus_per_task > 0; }
  bool has_tasks() const {
    return tasks > 0 || tasks_per_node > 0 || gpus_per_task > 0 || tasks_per_gpu > 0;
  }
  // The fewest nodes that hold `tasks`, with at most `tasks_per_node` on each. Both must be set.
  uint64_t nodes_of_tasks() const {
    return std::max(std::min(nodes, tasks), DivideUp(tasks, tasks_per_node));
  }
  // Some node would have fewer than `tasks_per_node`.
  bool has_uneven_tasks() const {
    return tasks > 0 && tasks_per_node > 0 && tasks != nodes_of_tasks() * tasks_per_node;
  }
  bool names_memory() const {
    return memory > 0 || memory_per_cpu > 0 || memory_per_gpu > 0 || all_memory;
  }
};

struct Request {
  Size size;
  int64_t seconds = 0;      // In whole minutes, or kNoEnd.
  int64_t min_seconds = 0;  // Slurm may cut the time limit down to this.
  // Any one of these. Each is a model, or names GPUs as --gres does: "dcu", or "dcu:Z100".
  std::vector<std::string> gpu_models;
  std::vector<CountedItem> other_gres;  // On each node.
  std::vector<CountedItem> licenses;
  uint64_t tmp = 0;  // TmpDisk of each node.
  uint32_t segment = 0;
  uint32_t array_tasks = 1;
  uint32_t array_limit = 0;                  // How many of those may run at once, or 0.
  std::optional<uint32_t> last_array_index;  // Only of an array that is yet to be submitted.
  std::string constraint;
  std::vector<std::string> partitions;  // Any one of these.
  std::string account;
  std::string qos;
  std::string reservation;
  std::vector<NodeId> required_nodes;
  std::vector<NodeId> excluded_nodes;
  bool oversubscribe = false;
  bool owns_nodes = false;  // --exclusive=user
  // Its script names its memory by the CPU or by the GPU, and `sbatch` takes no --mem beside that.
  bool keeps_way_of_memory = false;
  // Flags that each offer repeats as they were given. Some stand for parts of the above.
  std::vector<std::string> fixed_flags;
  std::string other_gres_text;
  std::vector<terms::Unjudged> unjudged;
};

// The kinds that the request's models name. A name is in any case, unless a model has just that
// spelling. Without a name, each kind of one model.
std::vector<const GpuKind*> KindsNamed(const Inventory& inventory,
                                       const std::vector<std::string>& models);

// The kind for any model of the same GRES.
const GpuKind& AnyModelOf(const Inventory& inventory, const GpuKind& kind);

// What a waiting job asks for, as far as `squeue` tells. Its nodes are taken to be alike.
Request RequestOf(const Inventory& inventory, const Job& job);

// The kind of GPUs that it asks for. Null if it asks for none, or for some that no node has.
const GpuKind* KindOf(const Inventory& inventory, const Job& job);

}  // namespace slurmlens::fit
