#pragma once

#include <google/protobuf/timestamp.pb.h>

#include "base/status.h"
#include "base/time_ranges.h"

namespace slurmlens::api {

inline UnixTime UnixTimeOf(const google::protobuf::Timestamp& time) {
  return std::clamp<int64_t>(time.seconds(), 0, UINT32_MAX);
}

// Slurm's times are whole seconds, so `since` is rounded down and `until` up.
template <typename Request>
absl::StatusOr<TimeRange> PeriodOf(const Request& request) {
  TimeRange period{UnixTimeOf(request.since()), UINT32_MAX};
  if (request.has_until()) period.to = UnixTimeOf(request.until());
  if (period.to < UINT32_MAX && request.until().nanos() > 0) ++period.to;
  if (period.to < period.from) return Invalid("until: it is before since");
  return period;
}

}  // namespace slurmlens::api
