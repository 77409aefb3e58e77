#pragma once

#include <sys/types.h>

#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "auth/authenticator.h"
#include "base/mutex.h"

namespace slurmlens::rpc {

// Who is behind each descriptor that was handed to gRPC. A number is reused only after gRPC has
// closed it, so a call that is matched to the wrong caller has nowhere to send its reply.
// Thread-safe.
class Peers {
 public:
  // Current gRPC names a peer by its address, which a unix socket's does not have. So the other end
  // of `fd`'s socket pair is given one that holds `fd`.
  static bool NameFarEnd(int far_end, int fd);

  // Whether gRPC's name for the peer of this accepted connection will be that of no other: it is
  // over IPv4, and its address and port have no connection to another of the daemon's ports.
  bool HasOwnName(int fd) const;

  void Add(int fd, const serve::Credentials& credentials, std::shared_ptr<void> permit);
  // For gRPC's name of a peer, "fd:7" or "ipv4:127.0.0.1:40000". An unknown peer is treated as
  // remote and anonymous.
  serve::Credentials Find(std::string_view peer) const;
  // Forgets the connections that gRPC has closed, which it does not tell. Returns how many remain.
  size_t Sweep();

 private:
  struct Peer {
    ino_t inode = 0;
    std::string name;  // Empty unless it is over IPv4.
    serve::Credentials credentials;
    std::shared_ptr<void> permit;
  };

  // The descriptor of the last connection with that name, or -1.
  int Named(const std::string& name) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable Mutex mutex_;
  absl::flat_hash_map<int, Peer> peers_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, int> by_name_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::rpc
