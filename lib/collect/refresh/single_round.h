#pragma once

#include "collect/refresh/snapshot_store.h"

namespace slurmlens::collect {

// Runs each of the store's sources once, side by side, and records the runs. Those that follow the
// queue start when the others have ended. Blocks until all have.
void RunEachSourceOnce(const Clock& clock, CommandRunner& runner, SnapshotStore& store);

}  // namespace slurmlens::collect
