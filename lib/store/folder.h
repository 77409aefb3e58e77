#pragma once

// The state folder, which holds the database and the lock that keeps a second daemon out.

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "system/files.h"

namespace slurmlens::store {

std::string DatabaseIn(const std::string& folder);

// Fails unless this account can keep a database there. It changes nothing.
absl::Status CheckFolder(const std::string& folder);

// The process that has the lock, if another does. It is 0 for one in another namespace.
std::optional<int> FindLockHolder(const std::string& folder);

// Checks the folder, locks it for as long as the result lives, and leaves in it a file for the
// database that only this account can read.
absl::StatusOr<Descriptor> TakeFolder(const std::string& folder);

// Gives the database and its log another name, which it returns, and leaves an empty file.
absl::StatusOr<std::string> SetAside(const std::string& folder);
std::vector<std::string> FilesSetAside(const std::string& folder);

}  // namespace slurmlens::store
