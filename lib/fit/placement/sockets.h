#pragma once

// Slurm shows how many of a node's cores are free, but not on which sockets. Most jobs need not
// care. For the rest, the fit goes by the likeliest layout, and says when another would not do.

#include "fit/placement/shape.h"

namespace slurmlens::fit {

// The part of `free` that a job can use whose CPUs must be beside its GPUs.
NodeResources LikelyFreeOnGpuSockets(const Shape& shape, const NodeState& node, NodeResources free);

// The nodes on which the answer for this shape can depend on the layout.
NodeSet NodesWithUnknownSockets(const Inventory& inventory, const Shape& shape);

// Whether the allocation fits on such a node wherever the used cores are.
bool FitsAnyLayout(const Shape& shape, NodeAllocation allocation, const NodeState& node);

}  // namespace slurmlens::fit
