#pragma once

#include <optional>
#include <string>

#include "net/address.h"

namespace slurmlens::doctor {

struct SocketOwner {
  uint32_t uid = 0;
  std::optional<int> pid;  // Unknown where /proc hides the process.
  std::string program;
  bool is_guess = false;
};

// Whether a TCP address is 0.0.0.0 or [::].
bool IsAnyHost(const net::Address& address);

// Who listens on an address, if anyone does. Only root and a process's own account may see its
// descriptors. For anyone else, a TCP port is guessed to belong to a slurmlensd of the socket's uid
// if one runs.
std::optional<SocketOwner> FindOwner(const net::Address& address);

}  // namespace slurmlens::doctor
