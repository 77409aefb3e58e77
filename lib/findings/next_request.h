#pragma once

#include "findings/findings.h"

namespace slurmlens::findings {

// A job's request, as the findings change it. They share one, so that their flags agree.
struct NextRequest {
  // Each kind of flag that a finding may give.
  enum Part : uint8_t { kGpus = 1, kCpus = 2, kMemory = 4, kTime = 8 };

  explicit NextRequest(const Card& card, const Site& site);

  // Those of `parts` that differ from the job's own, and those that Slurm ties to them.
  std::vector<std::string> Flags(int parts) const;

  uint32_t nodes = 1;
  uint32_t gpus = 0;  // Over all nodes, as are the next two.
  uint32_t cpus = 0;  // 0 is not known, as for the next two.
  uint32_t tasks = 1;
  uint64_t memory_bytes = 0;  // On each node.
  uint32_t seconds = 0;
  std::string gres{kGpu};
  std::string gpu_type;           // Empty for any.
  std::string partition;          // Empty for the job's own.
  bool is_memory_by_cpu = false;  // `sbatch` refuses --mem beside a script's --mem-per-cpu.

 private:
  std::string GresFlag() const;
  std::string MemoryFlag() const;

  const Job& job_;
  std::string own_type_;
};

// The job's first node, if all that it had are known and alike in their GPUs.
const usage::NodeUsage* NodeOf(const Job& job, const Site& site);

}  // namespace slurmlens::findings
