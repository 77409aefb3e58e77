#pragma once

// The system's commands for users and groups. Each blocks for as long as the directory takes.

#include <string>
#include <vector>

#include "collect/process/command.h"

namespace slurmlens::collect {

// These give what the methods of GroupLookups describe.
absl::StatusOr<std::vector<std::string>> AskGroupsOfUser(CommandRunner& runner,
                                                         const std::string& user);
absl::StatusOr<std::vector<std::string>> AskNameOfUid(CommandRunner& runner,
                                                      const std::string& uid);
absl::StatusOr<std::vector<std::string>> AskUidOfName(CommandRunner& runner,
                                                      const std::string& user);
absl::StatusOr<std::vector<std::string>> AskGids(CommandRunner& runner,
                                                 const std::vector<std::string>& groups);

}  // namespace slurmlens::collect
