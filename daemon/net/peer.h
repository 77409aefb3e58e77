#pragma once

// What the kernel says of the other end of a connection.

#include <cstdint>
#include <optional>

namespace slurmlens::net {

// Who owns the other end of a TCP connection within this machine. Nothing if the kernel cannot
// say. A proxy or a tunnel owns its callers' connections, so this is no proof of who is calling.
std::optional<uint32_t> LocalPeerUid(int fd);

// Equal for TCP connections from one IPv4 address, or one IPv6 network of 64 bits.
std::optional<uint64_t> PeerNetwork(int fd);

// Whether the other end is known to be closed, and not only to have ended its writing. That cannot
// be told of another machine.
bool HasPeerClosed(int fd);

}  // namespace slurmlens::net
