#pragma once

// The fields that the methods on jobs share. Each error names its field.

#include "base/status.h"
#include "base/units.h"
#include "model/jobs/job_id.h"

namespace slurmlens::api {

inline absl::StatusOr<JobId> ReadJobId(std::string_view text) {
  const absl::StatusOr<JobId> id = ParseJobId(text);
  return id.ok() ? id : Annotate("id", id.status());
}

inline absl::Status CheckIdCount(int count) {
  return count <= 1000 ? absl::OkStatus()
                       : Invalid("ids: {} is more than the limit of 1,000", count);
}

// Anything over 30 days is that long.
inline absl::StatusOr<Duration> ReadSeconds(std::string_view field, double seconds) {
  if (!(seconds >= 0)) return Invalid("{}: {} is not a number of seconds", field, seconds);
  return std::chrono::duration_cast<Duration>(
      std::chrono::duration<double>(std::min(seconds, 30 * 86400.0)));
}

}  // namespace slurmlens::api
