#pragma once

// Nodes and partitions as messages.

#include "call/context.h"
#include "slurmlens/v1/cluster.pb.h"
#include "wire/field_mask.h"

namespace slurmlens::api {

void Fill(const usage::Counts& counts, v1::GpuCounts& out);
// `out` may get more than `mask`.
void Fill(const Context& context, const usage::NodeUsage& usage, v1::Node& out,
          const wire::FieldMask& mask = {});
void Fill(const Context& context, const usage::PartitionUsage& usage, v1::Partition& out);

}  // namespace slurmlens::api
