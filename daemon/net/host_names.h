#pragma once

#include <memory>
#include <string>
#include <vector>

namespace slurmlens::net {

// This machine's names: its host name, the short form, and the resolver's full name. The first
// call starts to look the last one up, and no call waits for that. Thread-safe.
std::shared_ptr<const std::vector<std::string>> OwnHostNames();

}  // namespace slurmlens::net
