#pragma once

// Limits as `sacctmgr` prints them, and their past use as the controller does.

#include <string>
#include <string_view>

#include "base/status.h"
#include "model/site/limits.h"
#include "slurm/text/table.h"

namespace slurmlens::slurm {

// The argument of `sacctmgr --parsable2 show qos` for a release such as 2205, or 0 if unknown.
std::string QosFormat(int release);
absl::StatusOr<QosTable> ParseQos(std::string_view output);

// The limits in one row of associations or QOS. Fails for a value that is not one.
absl::StatusOr<Limits> ReadLimits(Fields titles, Fields row);

// Reads `scontrol --oneliner show assoc_mgr flags=assoc,qos`.
absl::StatusOr<PastUses> ParsePastUses(std::string_view output);

// `name` is a TRES such as "cpu" or "gres/gpu:a100".
Resource ResourceNamed(std::string_view name);

}  // namespace slurmlens::slurm
