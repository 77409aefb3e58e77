#pragma once

// What the controller's configuration says of how jobs are started.

#include <cstdint>
#include <optional>
#include <string>

#include "model/site/partition.h"

namespace slurmlens {

struct PreemptionConfig {
  enum class By : uint8_t { kNothing, kQos, kPartition };

  By by = By::kNothing;
  PreemptMode mode = PreemptMode::kOff;
  bool within_qos = false;
  bool needs_priority = false;              // A job preempts only those of a lower priority.
  bool takes_turns = false;                 // Jobs that share CPUs are suspended in turn.
  std::optional<uint32_t> exempt_priority;  // From this on, no job is preempted.
  uint32_t exempt_seconds = 0;

  bool operator==(const PreemptionConfig&) const = default;
};

// One part of a job's priority.
struct PriorityWeight {
  uint32_t weight = 0;
  bool normalized = true;  // The value is first divided by the highest of its kind.
  // Before 26.05, Slurm may print NO_NORMAL_ALL for any of the flags that turn that off.
  bool may_be_normalized = false;

  bool operator==(const PriorityWeight&) const = default;
};

// All zero where jobs start in the order of their submission.
struct PriorityConfig {
  bool has_factors = false;
  uint32_t fair_share_weight = 0;
  PriorityWeight qos;
  PriorityWeight partition;
  uint32_t period_seconds = 300;  // How often use and priorities are brought up to date.

  bool operator==(const PriorityConfig&) const = default;
};

struct BackfillConfig {
  bool enabled = true;
  uint32_t window_seconds = 24 * 3600;
  uint32_t resolution_seconds = 60;
  uint32_t array_tasks = 20;      // How many tasks of one array get a plan.
  std::optional<uint32_t> depth;  // How many jobs one pass tries. Absent if it is unknown.
  // A pass ends when its plan has this many points in time. The ends of running jobs may count.
  uint32_t table_size = UINT32_MAX;
  bool plans_running_jobs = false;
  bool plans_jobs_at_limits = false;
  // No nodes are kept for a job that has waited less, or has a lower priority.
  uint32_t least_seconds_waited = 0;
  uint32_t least_priority = 0;
  // How many of a pass's jobs may be of one such group, or 0.
  uint32_t per_user = 0;
  uint32_t per_partition = 0;
  uint32_t per_association = 0;
  uint32_t per_user_in_partition = 0;

  bool operator==(const BackfillConfig&) const = default;
};

// How TRESBillingWeights are combined: all summed, the largest, or the largest and the GRES.
enum class Billing : uint8_t { kSum, kLargest, kLargestAndGres };

struct SchedulingConfig {
  int release = 0;  // The controller's, such as 2205. 0 if it is unknown.
  bool enforces_limits = false;
  bool safe_limits = false;  // A job starts only if it can end within GrpTRESMins and GrpWall.
  bool allocates_sockets = false;
  bool allocates_nodes = false;
  bool one_task_per_core = false;
  uint32_t partition_depth = 0;   // How many of a partition's jobs the main scheduler tries, or 0.
  uint32_t pass_seconds = 60;     // The pause between two passes over the whole queue.
  bool has_gpu_options = true;    // Only select/cons_tres takes --gpus and its kin.
  bool enforces_binding = false;  // A job's CPUs must be on the sockets of its GPUs.
  // The same for a job that has GPUs for each task, or a total of GPUs with CPUs for each.
  bool binds_tasks_to_gpus = false;
  bool spreads_shards = false;  // A job's shards may be on several GPUs of a node.
  bool ignores_trees = false;   // TopoOptional.
  bool has_topology = false;    // It may have: topology.yaml does not show in the settings.
  bool refuses_over_partition_limits = false;  // EnforcePartLimits.
  bool needs_all_partitions = false;           // A job must suit each partition that it names.
  Billing billing = Billing::kSum;
  uint32_t max_array_size = UINT32_MAX;  // The highest index is below it.
  uint32_t max_array_tasks = UINT32_MAX;
  uint32_t max_job_count = UINT32_MAX;
  uint32_t suspend_seconds = 0;    // How long a node takes to power down.
  bool hides_cloud_nodes = false;  // While they are powered down. Only up to 22.05.
  // Up to 22.05, Slurm counts a CPU too few for a GPU job that names no memory for each node, if
  // its tasks have parts of cores. It then refuses the job, or leaves it waiting.
  bool miscounts_part_cores = false;
  // On 26.05, a job with --gpus on one node and with CPUs or memory by the GPU can wait beside an
  // empty node. It starts if it also names its GPUs for each node.
  bool loses_total_of_gpus = false;
  // There, a job without --nodes also asks for up to a node for each task, which MaxNodes may stop.
  bool implies_max_nodes = false;
  bool exempts_from_turns = false;  // Gang scheduling leaves a job alone in its PreemptExemptTime.
  // There, `scontrol update Partition=` mostly fails for a user without an association.
  bool moves_only_associated_jobs = false;
  std::optional<PreemptionConfig> preemption;
  PriorityConfig priority;
  BackfillConfig backfill;
  bool has_mcs_labels = false;
  std::vector<terms::Unjudged> unjudged;

  bool operator==(const SchedulingConfig&) const = default;
};

}  // namespace slurmlens
