#pragma once

#include <memory>
#include <optional>

#include "net/address.h"
#include "system/files.h"

namespace slurmlens::net {

// An accepted connection: non-blocking, and not inherited by commands.
struct Accepted {
  Descriptor socket;
  std::optional<uint32_t> uid;  // From the kernel, on a unix socket.
};

// A listening socket that no other process shares. Destroying it removes a unix socket's file.
class Listener {
 public:
  // Fails, naming the address, if it is taken. A socket file that a dead daemon left is replaced.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address);
  ~Listener();

  const Address& address() const { return address_; }  // With the port that was picked for 0.
  int fd() const { return socket_.get(); }

  // On failure the socket is empty and errno says why.
  Accepted Accept();

 private:
  absl::Status ClaimPath();

  Address address_;
  Descriptor lock_;
  Descriptor socket_;
  bool owns_path_ = false;
};

}  // namespace slurmlens::net
