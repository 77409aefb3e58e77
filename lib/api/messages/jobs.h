#pragma once

// The answer to a job's id, as a message.

#include "api/messages/job_fields.h"
#include "jobs/resolve.h"

namespace slurmlens::api {

// Without members, roles and steps. It may have more than `fields`.
void FillSummary(const Context& context, const jobs::Resolved& resolved, v1::Job& out,
                 const JobFields& fields = JobFields::All());

// With its members, roles and steps. Its warnings go to `snapshot`.
void Fill(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
          v1::Job& out);

void Fill(const absl::Status& error, v1::Error& out);

}  // namespace slurmlens::api
