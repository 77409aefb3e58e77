#pragma once

#include <optional>
#include <string>

#include "net/address.h"

namespace slurmlens::doctor {

struct SocketOwner {
  uint32_t uid = 0;
  std::optional<int> pid;  // Unknown where /proc hides the process.
  std::string program;
};

// Who listens on an address, if anyone does. Only root and a process's own account may see its
// descriptors. For anyone else, a TCP port goes to a slurmlensd of the socket's uid if one runs.
std::optional<SocketOwner> FindOwner(const net::Address& address);

}  // namespace slurmlens::doctor
