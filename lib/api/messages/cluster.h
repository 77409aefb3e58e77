#pragma once

// Nodes and partitions as messages.

#include "call/context.h"
#include "slurmlens/v1/cluster.pb.h"

namespace slurmlens::api {

void Fill(const usage::Counts& counts, v1::GpuCounts& out);
void Fill(const Context& context, const usage::NodeUsage& usage, v1::Node& out);
void Fill(const Context& context, const usage::PartitionUsage& usage, v1::Partition& out);

}  // namespace slurmlens::api
