#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/storage/compact_arena.h"
#include "base/storage/compact_optional.h"
#include "base/task_list.h"
#include "base/units.h"
#include "model/jobs/job_id.h"
#include "model/jobs/phase.h"
#include "model/skipped.h"
#include "model/warnings.h"

namespace slurmlens {

using Names = std::span<const std::string_view>;
using CompactNames = CompactList<std::string_view>;
// Slurm too has 0 for no time.
using CompactTime = CompactOptional<UnixTime, /*kZeroIsNone=*/true>;

// Some GPUs of one GRES type, which is empty if untyped.
struct TypedGpus {
  std::string_view type;
  uint32_t count = 0;

  bool operator==(const TypedGpus&) const = default;
};

// What a job holds on one of its nodes.
struct Placement {
  std::string_view node;
  std::optional<uint32_t> cpus;
  std::optional<uint64_t> memory_bytes;
  std::span<const TypedGpus> gpus;
  std::span<const uint32_t> gpu_indices;
};

// What a job's state and exit code do not tell of its outcome. The database stores these numbers.
enum class Cause : uint8_t {
  kNone,
  kOutOfMemory,
  kNodeFailure,
  kLogNotOpened,
  kLaunchFailure,
  kStartedElsewhere,  // On another cluster of a federation.
  kTasksUnknown,      // Of an array that has ended, and may have had a task that failed.
  kRunaway            // Unfinished in accounting, and unknown to the controller.
};

// How a job asked for its resources. Jobs that asked alike share one.
struct JobOptions {
  std::string_view constraint;
  std::string_view gpu_gres;  // The GRES of its GPUs, in lower case.
  std::string_view licenses;  // "matlab:2,solver"
  Names required_nodes;
  Names excluded_nodes;  // Slurm prints them from 24.05.
  uint32_t tasks = 0;
  uint32_t cpus_per_task = 0;
  uint32_t min_cpus = 0;  // On each node, as is the next.
  uint32_t tmp_mebibytes = 0;
  uint32_t threads_per_core = 0;
  bool has_cpus_per_gpu = false;
  bool contiguous = false;
  bool gpus_are_per_node = false;
  bool exclusive = false;
  bool oversubscribes = false;
  bool has_several_gres = false;  // In its --gres.
};

// Which of `sbatch`'s options a job used, where that decides which can override them. The database
// stores these numbers.
enum AskedBy : uint8_t {
  kByTotalGpus = 1,
  kByGpusPerTask = 2,  // Or for each socket.
  kByGpuType = 4,
  kByCpusPerGpu = 8,
  kByWholeNodes = 16
};

// Held if started, else asked for; over all nodes, for one task. Jobs of one size share one.
struct JobResources {
  CompactOptional<uint32_t> node_count;
  CompactOptional<uint32_t> cpus;
  CompactOptional<uint64_t> memory_bytes;
  // As asked for: for each node, or for each CPU with --mem-per-cpu. `squeue` does not say which.
  CompactOptional<uint64_t> min_memory_bytes;
  CompactOptional<uint32_t> gpus_per_node;  // Where the request fixes it.
  uint8_t asked_by = 0;          // Bits of AskedBy. Accounting has neither this nor `tasks`.
  std::array<char, 2> unused{};  // Padding would keep equal values from being shared.
  uint32_t tasks = 1;
  uint32_t shards = 0;
  uint32_t billing = 0;
  CompactList<TypedGpus> gpu_types;  // The part of Job::gpus whose type Slurm names.
  CompactNames features;             // Those that its constraint mentions.
  CompactText constraint;
  CompactText gres_per_node;  // As Slurm prints it: "gres/gpu:a100:4".
};

// What a job runs, and where its output goes. Jobs of one script share one.
struct JobScript {
  // No text has these bytes.
  static constexpr char kEndOfWord = '\xff';
  static constexpr std::string_view kNoWord = "\xfe";

  CompactText squeue_words;  // Columns that are only passed on, as v1::SqueueColumns. Never stored.
  CompactText command;
  CompactText stdout_path;  // May hold Slurm's patterns, such as %j.
  CompactText stderr_path;
  CompactText sluid;        // For %S. Kept only where a path may have that.
  uint32_t batch_node = 0;  // The position in Job::nodes of the one that runs the script.
};

// What most jobs do not have.
struct JobExtras {
  CompactText reservation;
  CompactText comment;
  CompactText admin_comment;
  CompactText failed_node;
  CompactList<TaskRange> task_ranges;  // Of a remainder.
  uint32_t task_limit = 0;             // How many of its tasks may run at once, or 0.
  CompactNames scheduled_nodes;
  CompactList<Placement> placements;  // One per node, or none if the input has none.
  // A requeue moves Job::submit_time on. Accounting and the history have the first.
  CompactTime first_submit_time;
  CompactOptional<uint32_t> run_seconds;   // Only if it is suspended, or finished after it was.
  CompactOptional<uint32_t> cancelled_by;  // A uid. Only accounting has it.
  std::array<char, 2> unused{};            // Padding would keep equal values from being shared.
  uint32_t released_gpu_seconds = 0;       // What the GPUs that it gave up in a resize had run for.
};

// One record of the queue. Its text, lists and shared parts belong to its JobTable. Text is valid
// UTF-8, and empty where Slurm has no value.
struct Job {
  JobId id;  // An array's pending remainder has the array's number alone.
  uint32_t raw_id = 0;
  Phase phase = Phase::kUnknown;
  ReasonClass reason_class = ReasonClass::kOther;  // Means something only while pending.
  Cause cause = Cause::kNone;
  bool owns_nodes : 1 = false;     // --exclusive=user.
  bool task_list_cut : 1 = false;  // `tasks` is a lower bound.
  // `reason` joins those of tasks that wait for different things.
  bool has_mixed_reasons : 1 = false;
  bool has_script : 1 = true;  // Not so for `srun` and `salloc`.
  bool from_accounting : 1 = false;
  bool exit_code_uncertain : 1 = false;  // It may be 128 more.
  uint32_t tasks = 1;                    // More only for a remainder.
  uint32_t gpus = 0;                     // Counted as `resources` are.
  CompactText task_list;                 // Of a remainder: "2-9%2".
  CompactText name;
  CompactText user;
  CompactText account;
  CompactText qos;
  CompactText state;
  CompactText reason;
  CompactText dependency;
  CompactText work_dir;
  CompactNames partitions;
  CompactNames nodes;
  CompactTime submit_time;
  CompactTime eligible_time;
  CompactTime start_time;         // An estimate while pending.
  CompactTime end_time;           // Only in a final phase, as are exit_code and signal.
  CompactTime expected_end_time;  // Before that: when its time limit runs out. Of a COMPLETING job,
                                  // its end.
  CompactOptional<uint32_t> uid;
  CompactOptional<uint32_t> time_limit_seconds;
  CompactOptional<uint32_t> priority;
  CompactOptional<uint32_t> restart_count;
  std::optional<uint8_t> exit_code;
  std::optional<uint8_t> signal;
  CompactPtr<JobResources> resources;
  CompactPtr<JobScript> script;
  CompactPtr<JobExtras> extras;
  CompactPtr<JobOptions> options;  // Only of a job that has not finished.
};

// A refresh holds two tables, so each byte here is a megabyte for 500,000 jobs. A new member
// belongs in a shared part, unless most jobs have a value of their own.
static_assert(sizeof(Job) <= 132);

// Whether the record stands for the tasks of an array that have not started.
inline bool IsRemainder(const Job& job) { return !job.task_list.empty(); }
inline bool IsInArray(const Job& job) {
  return IsRemainder(job) || job.id.kind == JobId::Kind::kArrayTask;
}

// Whether `task` is one of a remainder's.
bool HasTask(const Job& remainder, uint32_t task);

// The first of a remainder's tasks, or else the record's own id.
JobId NextTaskOf(const Job& job);

// Whether it is pending, and is neither held nor waits for a time or for other jobs to end.
bool IsFreeToStart(const Job& job);

// As far as the record tells.
inline std::optional<UnixTime> FirstSubmitTime(const Job& job) {
  return job.extras->first_submit_time ? job.extras->first_submit_time : job.submit_time;
}

// For how long it had run by `now`, without the time that it was suspended.
std::optional<uint32_t> RunSeconds(const Job& job, UnixTime now);
// From when it became eligible until it started.
std::optional<uint32_t> WaitSeconds(const Job& job);

// Slurm holds a job for good once it has found that no node could ever run it.
inline bool HasBadConstraints(const Job& job) {
  return job.reason == "BadConstraints" && job.priority == 0U;
}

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

// An array can have several remainders, which only their raw ids tell apart.
inline std::pair<uint64_t, uint32_t> KeyOf(const Job& job) { return {OrderOf(job), job.raw_id}; }

struct JobTable {
  std::vector<Job> jobs;  // Ascending by KeyOf.
  std::vector<Warning> warnings;
  Skipped skipped;
  CompactArena arena;
};

}  // namespace slurmlens
