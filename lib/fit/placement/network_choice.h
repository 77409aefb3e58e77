#pragma once

// Which nodes Slurm lets one job have together.
//
// A job stays within one tree. With blocks, it stays within one block of the smallest size that
// could hold it, and there within as few of the next smaller blocks as could. With --segment, that
// holds for each segment by itself.

#include <optional>
#include <span>

#include "fit/state/network.h"

namespace slurmlens::fit {

// Some of `nodes`, of which any `count` that include `required` may go together. Nothing if there
// are none.
std::optional<NodeSet> NodesTogether(const Network& network, const NodeSet& nodes,
                                     std::span<const NodeId> required, uint64_t count,
                                     uint32_t segment);

// How many neighbouring parts make one tree or block for a job of `count` nodes.
size_t PartsJoinedFor(const Network& network, uint64_t count);

}  // namespace slurmlens::fit
