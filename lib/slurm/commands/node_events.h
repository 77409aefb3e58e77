#pragma once

#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/site/outage.h"

namespace slurmlens::slurm {

inline constexpr char kNodeEventsFormat[] = "format=NodeName,TimeStart,TimeEnd,State,Reason";
inline constexpr std::string_view kNodeEventsHeader = "NodeName|TimeStart|TimeEnd|State|Reason";

// The outages that have ended, from `sacctmgr --parsable2 show event`.
absl::StatusOr<std::vector<Outage>> ParseNodeEvents(std::string_view output);

}  // namespace slurmlens::slurm
