#pragma once

#include "findings/findings.h"

namespace slurmlens::findings {

// A job's request, as the findings change it. They share one, so that their flags agree.
//
// A flag overrides only the same option in a script, and `sbatch` refuses many pairs of others. So
// each flag is in the job's own terms, and there is none where those are not known.
struct NextRequest {
  // Each kind of flag that a finding may give.
  enum Part : uint8_t { kGpus = 1, kCpus = 2, kMemory = 4, kTime = 8 };

  NextRequest(const Card& card, const Site& site);

  // Those of `parts` that differ from the job's own, and those that Slurm ties to them.
  std::vector<std::string> Flags(int parts) const;
  // What else the user must know to change those parts. Each sentence begins with a space.
  std::string Caveats(int parts) const;

  uint32_t nodes = 1;
  uint32_t tasks = 1;  // Over all nodes, as are the next two.
  uint32_t gpus = 0;
  uint32_t cpus = 0;          // 0 is not known, as for the next two.
  uint64_t memory_bytes = 0;  // On each node.
  uint32_t seconds = 0;
  const NodeGpus* held_gpus = nullptr;   // Their kind, if that is known.
  const NodeGpus* other_gpus = nullptr;  // The kind to take in their place.
  std::string_view partition;            // Empty for the job's own.

 private:
  bool Asked(AskedBy by) const { return (job_.resources->asked_by & by) != 0; }
  bool IsMemoryByCpu() const;
  std::vector<std::string> GpuFlags() const;
  std::vector<std::string> CpuFlags() const;

  const Job& job_;
};

// The job's first node, if that is known and has as many GPUs as its last.
const usage::NodeUsage* NodeOf(const Job& job, const Site& site);

}  // namespace slurmlens::findings
