#pragma once

// How much memory Slurm gives a job that names none, and the most that a job may name.

#include "model/layout.h"

namespace slurmlens::usage {

class MemoryPolicy {
 public:
  enum class Default : uint8_t { kUnknown, kAmount, kWholeNode };

  // `config` may be null. Each of the partition's settings overrides the cluster's.
  MemoryPolicy(const Partition& partition, const ControllerConfig* config, bool has_gpus);

  Default kind() const { return kind_; }
  // The default on each node. 0 unless an amount is set.
  uint64_t DefaultBytes(uint64_t gpus, uint64_t cpus) const;
  // The maximum on a node with `cpus` idle. Slurm adds CPUs to a job that is above MaxMemPerCPU.
  uint64_t MaxBytes(uint64_t cpus) const;

 private:
  MemorySettings settings_;
  Default kind_ = Default::kUnknown;
};

}  // namespace slurmlens::usage
