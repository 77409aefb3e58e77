#pragma once

// Offers as the arguments of `sbatch` and `scontrol`.

#include <string>
#include <vector>

#include "fit/job/attempt.h"

namespace slurmlens::fit {

// Exact: "200G", "1500M".
std::string MemoryArgument(uint64_t mebibytes);
// "1:30:00"
std::string TimeArgument(int64_t seconds);
// "gpu:a100:4"
std::string GresArgument(const GpuKind& kind, uint64_t count);
// In natural order.
std::string Hostlist(const Inventory& inventory, std::span<const NodeId> nodes);

// Slurm may refuse GPUs for each task unless it is told the tasks or all the GPUs.
inline bool LacksTasks(const Size& size) {
  return size.gpus_per_task > 0 && size.tasks == 0 && size.total_gpus == 0;
}

// What was asked for, and what the job needs to start there. A flag overrides a script's own, so
// there is no other. Unless it must, it names no nodes: the job can then start on others if these
// are taken meanwhile.
std::vector<std::string> SbatchFlags(const Inventory& inventory, const Request& request,
                                     const Offer& offer);

}  // namespace slurmlens::fit
