#pragma once

// FindCapacity's request, as a message and as the fit takes it.

#include "call/context.h"
#include "fit/state/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// The fields that need no data. An error names its field, as for the next. `amends_gres` is
// as in sbatch::AskedJob.
absl::StatusOr<fit::Request> ReadRequest(const v1::FindCapacityRequest& message,
                                         const GpuGres& gpu_gres, bool amends_gres = false);

// Adds the nodes that `message` lists, and checks the names in it.
absl::Status ResolveNames(const Context& context, const fit::FitContext& fit_context,
                          const v1::FindCapacityRequest& message, fit::Request& request);

// `asked`, with what `request` has changed of it.
v1::FindCapacityRequest WithChanges(v1::FindCapacityRequest asked, const fit::Request& request);

}  // namespace slurmlens::api
