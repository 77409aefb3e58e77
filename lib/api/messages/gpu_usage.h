#pragma once

// GPUs' measured use, as messages and warnings.

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Sets `gpu_usage` to the sum over these records, if any of them holds GPUs and there are
// measurements. Only a single record gets `unused_by_node`.
void FillGpuUsage(const Context& context, std::span<const Job* const> records, v1::Job& out);

// What Prometheus itself says of its answer.
void AddPrometheusWarnings(const Context& context, v1::Snapshot& out);
// Those, and all else that makes the measurements less than whole. Nothing if the source is off.
void WarnOfGpuUsage(const Context& context, v1::Snapshot& out);

}  // namespace slurmlens::api
