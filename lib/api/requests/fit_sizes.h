#pragma once

#include "fit/job/request.h"

namespace slurmlens::api {

// Sets the counts that follow from others. Fails, and names a field, on those that Slurm refuses
// together.
absl::Status CompleteSize(fit::Size& size);

}  // namespace slurmlens::api
