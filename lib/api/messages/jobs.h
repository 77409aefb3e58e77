#pragma once

// Jobs as messages.

#include "jobs/resolve.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Accounting has only the GPUs that are in AccountingStorageTRES.
bool KnowsGpus(const Context& context, const Job& job);

// The history adds to the controller's record who cancelled the job, which is accounting's to hide.
Job WithoutPrivateParts(const Context& context, Job job, CompactArena& arena);

// What one record says by itself, however old it is.
void FillRecord(const Context& context, const Job& job, WallTime observed, v1::Job& out);

// The same with what the snapshot says of it, as the queue's lists have it.
void Fill(const Context& context, const Job& job, WallTime observed, v1::Job& out);

// The answer to an id, without members, roles and steps.
void FillSummary(const Context& context, const jobs::Resolved& resolved, v1::Job& out);

// The answer to an id, with its members, roles and steps. Its warnings go to `snapshot`.
void Fill(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
          v1::Job& out);

void Fill(const absl::Status& error, v1::Error& out);

}  // namespace slurmlens::api
