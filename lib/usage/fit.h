#pragma once

// Where a job fits now. Results point into the groups' data.

#include <optional>
#include <string>
#include <vector>

#include "usage/fit_candidates.h"

namespace slurmlens::usage {

struct JobRequest {
  Size size;
  uint64_t nodes = 1;
  std::string_view gpu_model;   // Empty means any one.
  std::string_view partition;   // Empty means any.
  bool is_exact_model = false;  // Otherwise `gpu_model` is in any case.

  // `gpu_model` may also name them as --gres does: "dcu", or "dcu:Z100".
  bool AcceptsGpus(const GpuKind& kind) const;
  bool AcceptsPartition(const CandidateGroup& group) const;
};

struct Fit {
  const CandidateGroup* group;
  std::vector<const NodeUsage*> nodes;  // As many as requested, tightest first.
  size_t matching_nodes = 0;
  // To ask Slurm for. As requested, or all that is idle where the default is a whole node's.
  uint64_t memory_bytes = 0;
};

// The tightest fit of each partition, tightest first. A fit is tighter if it leaves fewer GPUs
// idle on its nodes, then fewer CPUs, then less memory.
std::vector<Fit> FindFits(std::span<const CandidateGroup> groups, const JobRequest& request);

// For a `request` that does not fit: the most similar one that does.
std::optional<std::pair<JobRequest, Fit>> FindNearest(std::span<const CandidateGroup> groups,
                                                      const JobRequest& request);

// How many of a group's nodes can hold `size`.
size_t CountMatching(const CandidateGroup& group, const Size& size);

}  // namespace slurmlens::usage
