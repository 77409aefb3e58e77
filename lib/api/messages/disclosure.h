#pragma once

// What a caller may be told of one user's limits, jobs and reservations.

#include "call/context.h"
#include "fit/state/context.h"

namespace slurmlens::api {

// Slurm shows users their own associations, use and jobs, and the reservations that they may use.
// `is_user` says that the caller is `submitter`. The result points into `context`.
fit::Disclosure DisclosureFor(const Context& context, const usage::Submitter& submitter,
                              bool is_user);

// The same without reservations, for which it takes no time.
fit::Disclosure LimitDisclosureFor(const Context& context, bool is_user);

}  // namespace slurmlens::api
