#pragma once

// When the GPUs that jobs hold come free, if each job runs to its time limit.

#include <span>

#include "fit/state/inventory.h"

namespace slurmlens::fit {

// Which GPUs count.
struct GpuScope {
  const PartitionPolicy* partition = nullptr;               // Null for all nodes.
  bool is_closed = false;                                   // That partition starts no job.
  std::optional<std::span<const std::string_view>> models;  // Nothing for any.
};

// Jobs whose time limits run out close together.
struct FreedStep {
  int64_t time = 0;  // Of the last.
  uint32_t gpus = 0;
  uint32_t most_on_a_node = 0;   // Free by then.
  std::vector<const Job*> jobs;  // By their end.
};

// Each allocated GPU is in one step, or in one of the three counts.
struct FreedGpus {
  std::vector<FreedStep> steps;
  uint32_t unavailable = 0;  // Their node will give them to no other job.
  uint32_t unlimited = 0;
  uint32_t unknown = 0;
};

// The steps grow longer with their distance from `now`.
FreedGpus FindFreedGpus(const Inventory& inventory, const GpuScope& scope, int64_t now);

}  // namespace slurmlens::fit
