#include "api/requests/fit_sizes.h"

namespace slurmlens::api {
namespace {

// One count of tasks or GPUs can follow from the others.
absl::Status SetImpliedCounts(fit::Size& size) {
  if (size.gpus > 0 && size.gpus_per_task > 0 && size.tasks_per_node == 0 &&
      size.gpus % size.gpus_per_task == 0)
    size.tasks_per_node = size.gpus / size.gpus_per_task;
  if (size.threads_per_core > 0 && size.tasks_per_core > size.threads_per_core)
    return Invalid("tasks_per_core: {} is more than threads_per_core", size.tasks_per_core);
  if (size.tasks_per_gpu == 0) return absl::OkStatus();
  if (size.gpus_per_task > 0 || size.tasks_per_node > 0)
    return Invalid("tasks_per_gpu: Slurm does not take it beside gpus_per_task or tasks_per_node");
  if (size.has_gpus()) {
    if (size.total_gpus == 0 && size.nodes == 0 && size.tasks > size.gpus * size.tasks_per_gpu)
      size.nodes = fit::DivideUp(size.tasks, size.gpus * size.tasks_per_gpu);
    return absl::OkStatus();
  }
  if (size.tasks > size.tasks_per_gpu && size.tasks % size.tasks_per_gpu != 0)
    return Invalid("tasks: {} is not a multiple of tasks_per_gpu", size.tasks);
  size.total_gpus = fit::DivideUp(size.tasks, size.tasks_per_gpu);
  if (!size.has_gpus() && size.has_exact_nodes()) size.gpus = 1;
  if (!size.has_gpus())
    return Invalid("tasks_per_gpu: the job has no GPUs, and no number of tasks or nodes");
  return absl::OkStatus();
}

absl::Status CheckAgreement(const fit::Size& size) {
  const bool ways[] = {size.memory > 0, size.memory_per_cpu > 0, size.memory_per_gpu > 0,
                       size.all_memory};
  if (std::ranges::count(ways, true) > 1)
    return Invalid(
        "memory: give only one of memory, memory_per_cpu, memory_per_gpu and all_memory");
  if (size.memory_per_gpu > 0 && !size.has_gpus())
    return Invalid("memory_per_gpu: the job has no GPUs");
  if (size.cpus_per_gpu > 0 && !size.has_gpus())
    return Invalid("cpus_per_gpu: the job has no GPUs");
  if (size.cpus_per_gpu > 0 && size.cpus_per_task > 0)
    return Invalid("cpus_per_gpu: Slurm does not take it beside cpus_per_task");
  if (size.max_nodes > 0 && size.max_nodes < size.nodes)
    return Invalid("max_nodes: {} is below nodes", size.max_nodes);
  const uint64_t max_nodes = std::max(size.nodes, size.max_nodes);
  if (max_nodes > 0 && size.tasks_per_node > 0 && size.tasks > max_nodes * size.tasks_per_node) {
    return Invalid("tasks: {} is too many for {} with {} each", size.tasks,
                   Plural(max_nodes, "node"), size.tasks_per_node);
  }
  return absl::OkStatus();
}

// Slurm refuses counts of GPUs that contradict each other, or those of nodes and tasks.
absl::Status CheckGpuCounts(const fit::Size& size) {
  if (size.gpus > 0 && size.gpus_per_task > 0) {
    if (size.gpus % size.gpus_per_task != 0)
      return Invalid("gpus: {} is not a multiple of gpus_per_task", size.gpus);
    if (size.tasks_per_node > 0 && size.gpus != size.tasks_per_node * size.gpus_per_task)
      return Invalid("gpus: {} is not tasks_per_node times gpus_per_task", size.gpus);
  }
  if (size.total_gpus == 0) return absl::OkStatus();
  // `sbatch` drops the nodes that would have no task.
  const uint64_t nodes = size.tasks > 0 ? std::min(size.nodes, size.tasks) : size.nodes;
  if (size.total_gpus < nodes * std::max<uint64_t>(size.gpus, 1))
    return Invalid("total_gpus: {} is too few for {}", size.total_gpus, Plural(nodes, "node"));
  const uint64_t max_nodes = std::max(size.nodes, size.max_nodes);
  if (max_nodes > 0 && size.gpus > 0 && size.total_gpus > max_nodes * size.gpus) {
    return Invalid("total_gpus: {} is too many for {} with {} each", size.total_gpus,
                   Plural(max_nodes, "node"), size.gpus);
  }
  for (const uint64_t each : {size.gpus, size.gpus_per_task}) {
    if (each > 0 && size.total_gpus % each != 0)
      return Invalid("total_gpus: {} is not a multiple of {}", size.total_gpus, each);
  }
  if (const uint64_t of_tasks = size.tasks * size.gpus_per_task;
      of_tasks > 0 && size.total_gpus != of_tasks)
    return Invalid("total_gpus: {} is not tasks times gpus_per_task", size.total_gpus);
  return absl::OkStatus();
}

}  // namespace

absl::Status CompleteSize(fit::Size& size) {
  RETURN_IF_ERROR(SetImpliedCounts(size));
  RETURN_IF_ERROR(CheckAgreement(size));
  return CheckGpuCounts(size);
}

}  // namespace slurmlens::api
