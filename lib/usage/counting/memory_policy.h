#pragma once

// How much memory Slurm gives a job that names none, and the most that a job may name.

#include "model/site/layout.h"

namespace slurmlens::usage {

class MemoryPolicy {
 public:
  enum class Default : uint8_t { kUnknown, kAmount, kWholeNode };

  // `config` may be null. Each of the partition's settings overrides the cluster's.
  MemoryPolicy(const Partition& partition, const ControllerConfig* config, bool has_gpus);
  MemoryPolicy() = default;

  bool operator==(const MemoryPolicy&) const = default;

  Default kind() const { return kind_; }
  const MemorySettings& settings() const { return settings_; }
  // The default on each node. 0 unless an amount is set. Slurm first rounds the CPUs up to a
  // multiple of `cpus_per_unit`.
  uint64_t DefaultBytes(uint64_t gpus, uint64_t cpus, uint32_t cpus_per_unit) const;
  // The default as limits see it at submission, which is also where memory is not tracked.
  uint64_t AskedBytes(uint64_t gpus, uint64_t cpus) const;
  // The default of a job that names one GPU and nothing else.
  uint64_t DefaultBytesOfOneGpu(uint32_t cpus_per_unit) const {
    return DefaultBytes(1, settings_.default_cpus_per_gpu.value_or(1), cpus_per_unit);
  }

 private:
  MemorySettings settings_;
  MemorySettings asked_;
  Default kind_ = Default::kUnknown;
};

}  // namespace slurmlens::usage
