#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/units.h"
#include "model/job_id.h"
#include "model/phase.h"
#include "model/report.h"

namespace slurmlens {

using Names = std::span<const std::string_view>;

// Some GPUs of one GRES type, which is empty if untyped.
struct TypedGpus {
  std::string_view type;
  uint32_t count = 0;

  bool operator==(const TypedGpus&) const = default;
};

// The array tasks first, first + step, ... up to last.
struct TaskRange {
  uint32_t first = 0;
  uint32_t last = 0;
  uint32_t step = 1;
};

// What a job holds on one of its nodes.
struct Placement {
  std::string_view node;
  std::optional<uint32_t> cpus;
  std::optional<uint64_t> memory_bytes;
  std::span<const TypedGpus> gpus;
  std::span<const uint32_t> gpu_indices;
};

// What a job's state and exit code do not tell of its outcome.
enum class Cause : uint8_t {
  kNone,
  kOutOfMemory,
  kNodeFailure,
  kLogNotOpened,
  kLaunchFailure,
  kStartedElsewhere,  // On another cluster of a federation.
  kRunaway            // Unfinished in accounting, and unknown to the controller.
};

// How a job asked for its resources. Jobs that asked alike share one.
struct JobOptions {
  std::string_view constraint;
  std::string_view gpu_gres;  // The GRES of its GPUs, in lower case.
  Names required_nodes;
  Names excluded_nodes;  // Slurm prints them from 24.05.
  uint32_t tasks = 0;
  uint32_t cpus_per_task = 0;
  bool gpus_are_per_node = false;
  bool exclusive = false;
  bool oversubscribes = false;
  bool has_licenses = false;
  bool has_several_gres = false;  // In its --gres.
};

inline constexpr JobOptions kNoJobOptions;

// One record of the queue. Its text and lists belong to its JobTable. Text is valid UTF-8, and
// empty where Slurm has no value.
struct Job {
  JobId id;  // An array's pending remainder has the array's number alone.
  uint32_t raw_id = 0;
  Phase phase = Phase::kUnknown;
  ReasonClass reason_class = ReasonClass::kOther;  // Means something only while pending.
  bool owns_nodes = false;                         // --exclusive=user.
  bool task_list_cut = false;                      // `tasks` is a lower bound.
  // `reason` joins those of tasks that wait for different things.
  bool has_mixed_reasons = false;
  bool has_script = true;  // Not so for `srun` and `salloc`.
  Cause cause = Cause::kNone;
  uint32_t batch_node = 0;     // The position in `nodes` of the one that runs the script.
  uint32_t tasks = 1;          // More only for a remainder.
  uint32_t task_limit = 0;     // How many of those may run at once, or 0.
  std::string_view task_list;  // Of a remainder: "2-9%2".
  std::span<const TaskRange> task_ranges;
  std::string_view name;
  std::string_view user;
  std::optional<uint32_t> uid;
  std::string_view account;
  std::string_view qos;
  Names partitions;
  std::string_view reservation;
  std::string_view state;
  std::string_view reason;
  std::string_view dependency;
  Names features;  // Those that its constraint mentions.
  Names nodes;
  Names scheduled_nodes;
  // Held if started, else asked for; over all nodes, for one task.
  std::optional<uint32_t> node_count;
  std::optional<uint32_t> cpus;
  std::optional<uint64_t> memory_bytes;
  // As asked for: for each node, or for each CPU with --mem-per-cpu. `squeue` does not say which.
  std::optional<uint64_t> min_memory_bytes;
  uint32_t gpus = 0;
  uint32_t shards = 0;
  uint32_t billing = 0;
  std::optional<uint32_t> gpus_per_node;  // Where the request fixes it.
  std::span<const TypedGpus> gpu_types;   // The part of `gpus` whose type Slurm names.
  std::span<const Placement> placements;  // One per node, or none if the input has none.
  std::optional<UnixTime> submit_time;
  // A requeue moves submit_time on. Only accounting has the earlier one.
  std::optional<UnixTime> first_submit_time;
  std::optional<UnixTime> eligible_time;
  std::optional<UnixTime> start_time;         // An estimate while pending.
  std::optional<UnixTime> end_time;           // Only in a final phase, as are exit_code and signal.
  std::optional<UnixTime> expected_end_time;  // Before that: when its time limit runs out.
  std::optional<uint32_t> time_limit_seconds;
  std::optional<uint32_t> priority;
  std::optional<uint32_t> restart_count;
  std::optional<uint8_t> exit_code;
  std::optional<uint8_t> signal;
  std::string_view command;
  std::string_view work_dir;
  std::string_view stdout_path;  // May hold Slurm's patterns, such as %j.
  std::string_view stderr_path;
  std::string_view sluid;  // For %S. Kept only where a path may have that.
  std::string_view comment;
  std::string_view admin_comment;
  const JobOptions* options = &kNoJobOptions;  // Only of a job that has not finished.
};

// Whether the record stands for the tasks of an array that have not started.
inline bool IsRemainder(const Job& job) { return !job.task_list.empty(); }
inline bool IsInArray(const Job& job) {
  return IsRemainder(job) || job.id.kind == JobId::Kind::kArrayTask;
}

// Whether `task` is one of a remainder's.
bool HasTask(const Job& remainder, uint32_t task);

// Whether its GPUs and memory are taken on its nodes now.
inline bool HoldsResources(const Job& job) {
  return job.phase == Phase::kSuspended ||
         (job.phase == Phase::kRunning && !HasReleased(job.state));
}

// If not, `user` is the uid.
bool HasUserName(const Job& job);
// False only if they are known to have different owners.
bool HaveOneOwner(const Job& a, const Job& b);

// The order of a JobTable: by number, then task or component, with a remainder after its tasks.
uint64_t OrderOf(const Job& job);

struct JobTable {
  std::vector<Job> jobs;  // Ascending by OrderOf.
  std::vector<Warning> warnings;
  Skipped skipped;
  Arena arena;
};

}  // namespace slurmlens
