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
  uint32_t exempt_seconds = 0;

  bool operator==(const PreemptionConfig&) const = default;
};

// One part of a job's priority.
struct PriorityWeight {
  uint32_t weight = 0;
  bool normalized = true;  // The value is first divided by the highest of its kind.

  bool operator==(const PriorityWeight&) const = default;
};

// All zero where jobs start in the order of their submission.
struct PriorityConfig {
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
  uint32_t array_tasks = 20;  // How many tasks of one array get a plan.
  // How many jobs one pass tries. Absent if it is unknown, or other settings thin the queue first.
  std::optional<uint32_t> depth;

  bool operator==(const BackfillConfig&) const = default;
};

struct SchedulingConfig {
  bool enforces_limits = false;
  bool safe_limits = false;  // A job starts only if it can end within GrpTRESMins and GrpWall.
  bool allocates_sockets = false;
  bool allocates_nodes = false;
  bool one_task_per_core = false;
  bool bills_largest_resource = false;
  bool hides_cloud_nodes = false;  // While they are powered down. Only up to 22.05.
  // Up to 22.05, Slurm counts a CPU too few for a GPU job that has its memory by the CPU, if its
  // tasks have parts of cores. It then refuses the job, or leaves it waiting.
  bool miscounts_part_cores = false;
  std::optional<PreemptionConfig> preemption;
  PriorityConfig priority;
  BackfillConfig backfill;
  // The names of plugins that can change or refuse a job. Empty where there is none.
  std::string submit_plugins;
  std::string client_filters;
  std::string topology;
  std::string mcs;

  bool operator==(const SchedulingConfig&) const = default;
};

}  // namespace slurmlens
