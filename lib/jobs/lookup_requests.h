#pragma once

// How a call asks for lookups, and what it says when they fail.

#include "call/context.h"

namespace slurmlens::jobs {

using LookupResultPtr = std::shared_ptr<const collect::LookupResult>;

// Callers who poll a job that the snapshot lacks share a lookup's result for this long.
inline constexpr Duration kResultLifetime = std::chrono::seconds(2);

// What to ask the controller about a job. For one task of an array, it is only that task.
collect::LookupKey QueueKeyOf(const usage::Queue& queue, const JobId& id);

// How many records Slurm would send for it.
collect::LookupSize SizeOf(const usage::Queue& queue, const collect::LookupKey& key);

struct LookupRequest {
  collect::LookupKey key;
  Tick since;  // An earlier result will not do.
};

// Asks for a lookup. Returns NotYet, or why the caller may not.
Outcome<> AskFor(const Context& context, const LookupRequest& request);

// A result from `since` or later, which may be a failure, or NotYet.
Outcome<LookupResultPtr> LookUp(const Context& context, const collect::LookupKey& key, Tick since);

// The same for one about the whole cluster, for a call that began at `began`. All callers share a
// success for `lifetime`, and a failure for a moment.
Outcome<LookupResultPtr> LookUpShared(const Context& context, collect::LookupKey::Kind kind,
                                      Tick began, Duration lifetime);

// Why a lookup failed, without any of Slurm's output.
absl::Status LookupFailure(const collect::LookupResult& result);

// For a caller who has waited for lookups as long as is reasonable.
absl::Status LookupTimedOut();

}  // namespace slurmlens::jobs
