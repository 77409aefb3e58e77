#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "model/gpus/gpu_measurements.h"

namespace slurmlens::exporters {

// Reads Prometheus's answer to a query of query.h, but for the window, which that does not hold.
// A series that cannot be read is skipped. Fails with DATA_LOSS for an error of Prometheus's, for
// any other document, and if no series can be read. Without series, the time is WallTime::max().
absl::StatusOr<GpuMeasurements> ParseReply(std::string_view json);

// Whether some GPU's use was no ratio, also if no series could be read for that cause.
bool HasImpossibleUse(const absl::StatusOr<GpuMeasurements>& reply);

// The message in the body of a failed request, or else the body's start.
std::string ErrorIn(std::string_view body);

}  // namespace slurmlens::exporters
