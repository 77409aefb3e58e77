#pragma once

// The answer to a job's id, as a message.

#include "api/messages/job_fields.h"
#include "api/requests/job_filter.h"
#include "jobs/resolve.h"

namespace slurmlens::api {

// Without members, roles and steps. It may have more than `fields`.
void FillSummary(const Context& context, const jobs::Resolved& resolved, v1::Job& out,
                 const JobFields& fields = JobFields::All());

// Which of a job's members a reply has.
struct MemberPage {
  static constexpr uint32_t kMaxSize = 1000;

  PhaseFilter phases;
  uint32_t skip = 0;
  uint32_t size = kMaxSize;
};

// With its members, roles and steps. Its warnings go to `snapshot`.
void Fill(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
          v1::Job& out, const MemberPage& members = {});

void Fill(const absl::Status& error, v1::Error& out);

}  // namespace slurmlens::api
