#include "net/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <poll.h>

#include <cstring>

#include "net/address.h"
#include "system/files.h"

namespace slurmlens::net {
namespace {

std::optional<Address> PeerAddress(int fd) {
  Address address;
  if (getpeername(fd, reinterpret_cast<sockaddr*>(&address.storage), &address.size) != 0 ||
      address.is_unix())
    return std::nullopt;
  return address;
}

// 4 bytes for IPv4, also where an IPv6 socket has mapped it, and else 16.
std::string_view IpOf(const Address& address) {
  if (address.storage.ss_family == AF_INET) {
    const in_addr& ip = reinterpret_cast<const sockaddr_in&>(address.storage).sin_addr;
    return {reinterpret_cast<const char*>(&ip), sizeof(ip)};
  }
  const in6_addr& ip = reinterpret_cast<const sockaddr_in6&>(address.storage).sin6_addr;
  const std::string_view bytes(reinterpret_cast<const char*>(&ip), sizeof(ip));
  return IN6_IS_ADDR_V4MAPPED(&ip) ? bytes.substr(12) : bytes;
}

// Asks for the one socket that has the same two addresses the other way round. See sock_diag(7).
std::optional<inet_diag_msg> FindLocalPeer(int fd) {
  const std::optional<Address> own = Address::OfSocket(fd);
  const std::optional<Address> peer = PeerAddress(fd);
  if (!own || !peer || (!peer->is_local() && IpOf(*peer) != IpOf(*own))) return std::nullopt;
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}};
  request.body.sdiag_family = IpOf(*peer).size() == 4 ? AF_INET : AF_INET6;
  request.body.sdiag_protocol = IPPROTO_TCP;
  request.body.idiag_states = UINT32_MAX;
  inet_diag_sockid& id = request.body.id;
  id.idiag_sport = htons(peer->port());
  id.idiag_dport = htons(own->port());
  std::memcpy(id.idiag_src, IpOf(*peer).data(), IpOf(*peer).size());
  std::memcpy(id.idiag_dst, IpOf(*own).data(), IpOf(*own).size());
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  // The kernel has answered by the time that `send` returns.
  const Descriptor kernel(
      socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || send(kernel.get(), &request, sizeof(request), 0) < 0 ||
      recv(kernel.get(), &reply, sizeof(reply), 0) != sizeof(reply) ||
      reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || reply.body.id.idiag_dport != id.idiag_dport)
    return std::nullopt;
  return reply.body;
}

}  // namespace

// A socket that no process has any longer has no inode, and may read as root's.
std::optional<uint32_t> LocalPeerUid(int fd) {
  const std::optional<inet_diag_msg> peer = FindLocalPeer(fd);
  return peer && peer->idiag_inode != 0 ? std::optional(peer->idiag_uid) : std::nullopt;
}

std::optional<uint64_t> PeerNetwork(int fd) {
  const std::optional<Address> peer = PeerAddress(fd);
  if (!peer || peer->is_local()) return std::nullopt;
  return std::hash<std::string_view>()(IpOf(*peer).substr(0, 8));
}

bool HasPeerClosed(int fd) {
  pollfd events{.fd = fd};
  if (poll(&events, 1, 0) > 0) return true;  // A hang-up or an error.
  const std::optional<inet_diag_msg> peer = FindLocalPeer(fd);
  return peer && peer->idiag_inode == 0;
}

}  // namespace slurmlens::net
