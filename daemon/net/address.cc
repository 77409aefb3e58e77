#include "net/address.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/un.h>

#include <cstring>
#include <memory>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::net {
namespace {

absl::StatusOr<Address> UnixAddress(std::string_view path) {
  Address address;
  auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
  if (path.empty() || path.size() >= sizeof(local.sun_path) || Contains(path, '\0'))
    return Invalid("a socket's path needs 1 to {} bytes", sizeof(local.sun_path) - 1);
  local.sun_family = AF_UNIX;
  path.copy(local.sun_path, path.size());
  address.size = sizeof(local);
  return address;
}

}  // namespace

absl::StatusOr<Address> Address::Parse(std::string_view text) {
  if (ConsumePrefix(text, "unix:")) return UnixAddress(text);
  const size_t colon = text.rfind(':');
  if (colon == text.npos || colon == 0 || !ParseNumber<uint16_t>(text.substr(colon + 1)))
    return Invalid("{} is neither HOST:PORT nor unix:PATH", Quoted(text));
  std::string host(text.substr(0, colon));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port(text.substr(colon + 1));
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found))
    return Invalid("cannot resolve {}: {}", Quoted(host), gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  Address address;
  std::memcpy(&address.storage, chosen->ai_addr, chosen->ai_addrlen);
  address.size = chosen->ai_addrlen;
  return address;
}

bool Address::is_local() const {
  if (storage.ss_family == AF_INET)
    return ntohl(reinterpret_cast<const sockaddr_in&>(storage).sin_addr.s_addr) >> 24 == 127;
  if (is_unix()) return true;
  const in6_addr& ip = reinterpret_cast<const sockaddr_in6&>(storage).sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&ip) || (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == 127);
}

std::optional<Address> Address::OfSocket(int fd) {
  Address address;
  if (getsockname(fd, reinterpret_cast<sockaddr*>(&address.storage), &address.size) != 0)
    return std::nullopt;
  return address;
}

uint16_t Address::port() const {
  return ntohs(storage.ss_family == AF_INET
                   ? reinterpret_cast<const sockaddr_in&>(storage).sin_port
                   : reinterpret_cast<const sockaddr_in6&>(storage).sin6_port);
}

std::string Address::path() const { return reinterpret_cast<const sockaddr_un&>(storage).sun_path; }

std::string Address::ToString() const {
  if (is_unix()) return "unix:" + path();
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  getnameinfo(get(), size, host, sizeof(host), port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port)
                                       : fmt::format("{}:{}", host, port);
}

}  // namespace slurmlens::net
