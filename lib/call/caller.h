#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace slurmlens {

struct Caller {
  std::optional<uint32_t> uid;  // Known on a unix socket.
  bool admin = false;           // Sees all that the daemon sees.
  uint64_t client = 0;          // Calls with the same value share one turn at what is limited.
  std::string forwarded_user;   // Only through a trusted proxy.
  bool may_send_token = false;
};

}  // namespace slurmlens
