#pragma once

#include "base/status.h"
#include "store/connection.h"

namespace slurmlens::store {

// The version that this release writes.
int LatestSchemaVersion();

// The file's version, which is 0 if it is empty. Fails with FAILED_PRECONDITION for a newer
// release's file, and with DATA_LOSS for another program's. It writes nothing.
absl::StatusOr<int> ReadSchemaVersion(Connection& connection);

// Runs the migrations after `version`, in one transaction.
void Migrate(Connection& connection, int version);

}  // namespace slurmlens::store
