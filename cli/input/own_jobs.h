#pragma once

#include "flags/flags.h"
#include "rpc/client.h"

namespace slurmlens::cli {

// The ids of the caller's unfinished jobs, by a reading of the queue from after this call began.
// Each record of an array or a heterogeneous job has the id of the whole. Fails with UNAVAILABLE if
// no reading comes by `deadline`.
absl::StatusOr<Words> ReadOwnJobs(Client& client, Tick deadline);

}  // namespace slurmlens::cli
