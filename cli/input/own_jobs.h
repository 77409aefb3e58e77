#pragma once

#include "flags/flags.h"
#include "rpc/client.h"

namespace slurmlens::cli {

// The ids of the caller's unfinished jobs, by a reading of the queue from after this call began. An
// array or a heterogeneous job is one id. Fails with UNAVAILABLE if none comes by `deadline`.
absl::StatusOr<Words> ReadOwnJobs(Client& client, Tick deadline);

}  // namespace slurmlens::cli
