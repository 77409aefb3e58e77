#pragma once

// What each running job holds on each of its nodes.

#include "fit/state/inventory.h"

namespace slurmlens::fit {

// Sets the nodes' holders. The queue was read after the nodes, so it can lower what is free.
void AddNodeJobs(const JobTable& jobs, Inventory& inventory);

// How many GPUs of this kind the holder is known to have on the node.
uint32_t GpusHeld(const NodeJob& holder, const NodeState& node, const GpuKind& kind);

// Whether a job in this partition lets others use its CPUs. `asks` is --oversubscribe.
inline bool SharesCpus(const PartitionRules& rules, bool asks) {
  return rules.forces_sharing || (rules.jobs_per_cpu > 1 && asks);
}

}  // namespace slurmlens::fit
