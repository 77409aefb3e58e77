#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace slurmlens::net {

// Somewhere to listen.
struct Address {
  // Reads "HOST:PORT", "[::1]:PORT" or "unix:PATH". A host name stands for its first address,
  // IPv4 if it has one.
  static absl::StatusOr<Address> Parse(std::string_view text);

  // A socket's own end. Nothing if the system cannot say, with the cause in errno.
  static std::optional<Address> OfSocket(int fd);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  bool is_unix() const { return storage.ss_family == AF_UNIX; }
  // Only this machine can connect to it.
  bool is_local() const;
  uint16_t port() const;     // Of a TCP address.
  std::string path() const;  // Of a unix socket.
  std::string ToString() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

}  // namespace slurmlens::net
