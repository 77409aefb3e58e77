#pragma once

#include "api/requests/job_filter.h"
#include "model/event.h"

namespace slurmlens::api {

// Which events a request asks for.
struct EventFilter {
  static absl::StatusOr<EventFilter> Of(const v1::ListEventsRequest& request);
  static absl::StatusOr<EventFilter> Of(const v1::WatchEventsRequest& request);

  // Whoever the caller is. A gap passes any `kinds`, and one that is of no job passes every filter.
  bool Matches(const Context& context, const Event& event) const;
  bool wants_jobs() const;

  uint32_t kinds = 0;  // A bit for each. 0 is all.
  UnixTime since = 0;
  JobFilter jobs;
};

}  // namespace slurmlens::api
