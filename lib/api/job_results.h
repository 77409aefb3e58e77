#pragma once

// The lookups that have ended for one job, and how to ask for more.

#include "api/call/context.h"

namespace slurmlens::api {

using LookupResultPtr = std::shared_ptr<const collect::LookupResult>;

// What to ask the controller about a job. For one task of an array, it is only that task.
collect::LookupKey QueueKeyOf(const usage::Queue& queue, const JobId& id);

// How many records Slurm would send for it.
collect::LookupSize SizeOf(const usage::Queue& queue, const collect::LookupKey& key);

// Asks for a lookup. Returns NotYet, or why the caller may not.
Outcome<> AskFor(const Context& context, const collect::LookupKey& key);

// A result from `since` or later, which may be a failure, or NotYet.
Outcome<LookupResultPtr> LookUp(const Context& context, const collect::LookupKey& key, Tick since);

// Why a lookup failed, without any of Slurm's output.
absl::Status LookupFailure(const collect::LookupResult& result);

// For a caller who has waited for lookups as long as is reasonable.
absl::Status LookupTimedOut();

}  // namespace slurmlens::api
