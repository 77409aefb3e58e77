#pragma once

// Any web page can point its own name at 127.0.0.1, and then read a loopback port as its own site
// (DNS rebinding). The browser still sends that name in Host, which gives the page away.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::http {

// PERMISSION_DENIED if `host`, the header of a request to a loopback `port`, could be such a
// page's. `names` are the allowed ones besides IP addresses, localhost and this machine's.
absl::Status CheckHost(std::string_view host, uint16_t port, std::span<const std::string> names);

// This machine's names: its host name, the short form, and the resolver's full name. The first
// call starts to look the last one up, and no call waits for that. Thread-safe.
std::shared_ptr<const std::vector<std::string>> OwnHostNames();

}  // namespace slurmlens::http
