// Ways to lay out a job that Slurm was seen to start on an empty node for some counts, and to
// refuse or hold for others.

#include "fit/placement/shape.h"

namespace slurmlens::fit {

std::string_view Shape::UnjudgedLayout(NodeAllocation share, const NodeState& node,
                                       const SchedulingConfig& site) const {
  if (MindsUnevenTasks(size_, site)) return "fewer tasks than --ntasks-per-node gives";
  if (overrides_tasks_) return "other tasks than --ntasks-per-gpu gives";
  const bool has_plain_tasks = size_.gpus_per_task == 0 && size_.tasks_per_gpu == 0 &&
                               size_.tasks_per_socket == 0 && !one_task_per_core_ &&
                               (kind_ != nullptr || size_.tasks_per_node == 0);
  const bool lays_out_tasks =
      size_.cpus_per_task > 1 || size_.total_gpus > 0 || (size_.has_tasks() && !has_plain_tasks);
  if ((lays_out_tasks && size_.cpus > CpusOfTasks(share, 1)) || HasMinCpusBeyondGpus(share, node))
    return "--mincpus";
  if (RaisesCpusForMemory(share) &&
      (size_.tasks_per_socket > 0 || (kind_ != nullptr && size_.threads_per_core > 0) ||
       (one_task_per_core_ && (exclusive_ || size_.tasks_per_node > 0))))
    return "more CPUs for its memory";
  return kind_ != nullptr ? UnjudgedLayoutOfGpus(share, node, site) : std::string_view();
}

std::string_view Shape::UnjudgedLayoutOfGpus(NodeAllocation share, const NodeState& node,
                                             const SchedulingConfig& site) const {
  const bool cpus_go_by_gpu = size_.cpus_per_gpu > 0;
  if (size_.tasks_per_socket > 0 &&
      (cpus_go_by_gpu || one_task_per_core_ || share.tasks % size_.tasks_per_socket != 0))
    return "--ntasks-per-socket and GPUs";
  // Up to 22.05, a partition's default yields to the job's tasks.
  if (cpus_go_by_gpu && (names_cpus_per_gpu_ || site.binds_tasks_to_gpus) &&
      std::max<uint64_t>(share.tasks, size_.cpus) > CpusOfGpus(share))
    return "more tasks or CPUs than its CPUs by the GPU";
  if (enforces_binding_ && ((size_.tasks_per_gpu > 1 && size_.cpus_per_task > 1) ||
                            (size_.tasks_per_core > 1 && cpus_go_by_gpu)))
    return "several tasks beside each of its GPUs";
  if (node.cpus_per_core == 1) return {};
  if (cpus_go_by_gpu && size_.threads_per_core > 0 && site.miscounts_part_cores)
    return "CPUs by the GPU on one thread of each core";
  if ((one_task_per_core_ || size_.threads_per_core > 0) && size_.gpus_per_task > 0 &&
      share.tasks < tasks_)
    return "GPUs by the task on several nodes, and one task on each core";
  if (one_task_per_core_ &&
      (size_.tasks_per_gpu > 0 || (enforces_binding_ && node.node->gpu_sockets > 0) ||
       (CpusPerUnit(node) == 1 && CpusOfGpus(share) > node.total.cpus / node.cpus_per_core)))
    return "GPUs and one task on each core";
  return {};
}

std::string_view Shape::UnjudgedRefusal(const NodeState& node, const PartitionRules& rules,
                                        const SchedulingConfig& site) const {
  const NodeResources whole = Whole(node);
  const uint64_t cpus = CpusOfTasks(least_, 1);
  if (least_.gpus > whole.gpus || size_.memory > whole.memory || cpus > whole.cpus) return {};
  if (const auto most = rules.max_cpus_per_node;
      most && !exclusive_ && cpus <= *most && (RaisesCpusForMemory(least_) || size_.cpus > cpus))
    return "more CPUs than its tasks have, under MaxCPUsPerNode";
  if (size_.cpus > whole.cpus) return {};
  if (size_.has_tasks() && size_.cpus > cpus) return "--mincpus";
  // Where it gives out single CPUs, Slurm may put tasks on nodes that get none of the GPUs.
  if (gpus_ > 0 && ((enforces_binding_ && node.node->gpu_sockets > 0) ||
                    (tasks_ > gpus_ && size_.nodes == 0 && !site.allocates_sockets &&
                     CpusPerUnit(node) == 1 && !tracks_memory_)))
    return "a total of GPUs";
  return UnjudgedLayout(least_, node, site);
}

}  // namespace slurmlens::fit
