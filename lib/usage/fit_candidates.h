#pragma once

// What one new job could have on each node of a partition.

#include <span>
#include <string_view>
#include <vector>

#include "usage/access.h"
#include "usage/memory_policy.h"
#include "usage/queue.h"

namespace slurmlens::usage {

inline constexpr uint64_t kNoTimeLimit = UINT64_MAX;

// An amount on one node.
struct Size {
  uint64_t gpus = 0;
  uint64_t cpus = 1;
  uint64_t memory_bytes = 0;  // In whole MiB. In a request, 0 is Slurm's default.
  uint64_t seconds = 0;       // In whole minutes. In a request, 0 is the partition's default.

  bool operator==(const Size&) const = default;
  bool Holds(const Size& need) const {
    return gpus >= need.gpus && cpus >= need.cpus && memory_bytes >= need.memory_bytes &&
           seconds >= need.seconds;
  }
};

struct Candidate {
  const IdleNode* idle;
  Size size;
};

// A partition that a job may be sent to.
struct EligiblePartition {
  const PartitionUsage* usage;
  SubmitOptions options;

  // The time limit of a job that asks for `seconds`.
  uint64_t TimeLimit(uint64_t seconds) const;
};

// The nodes of one partition that have idle GPUs of one kind, in natural order.
struct CandidateGroup {
  const EligiblePartition* eligible;
  GpuKind kind;
  MemoryPolicy memory;
  std::vector<Candidate> candidates;

  // What `candidate` must have for a job that asks for `size`, with the partition's defaults.
  Size Need(const Size& size, const Candidate& candidate) const;
};

// The cluster as one user finds it at one time.
struct FitContext {
  const Cluster* cluster = nullptr;
  const Queue* queue = nullptr;  // May be null.
  bool has_all_jobs = true;
  const ControllerConfig* config = nullptr;  // May be null.
  std::span<const Reservation> reservations;
  bool hide_reservations = false;  // No result may tell when one begins.
  int64_t now = 0;
  std::string_view user;  // If empty, someone who has no job.
};

// Looks at each idle node of each partition once. The result points into the arguments' data.
std::vector<CandidateGroup> FindCandidates(const FitContext& fit_context,
                                           std::span<const EligiblePartition> eligible_partitions,
                                           const Size& wanted);

}  // namespace slurmlens::usage
