#include "net/listener.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace slurmlens::net {
namespace {

// Not SOMAXCONN, which is 128 in the headers of glibc 2.28. The kernel lowers it to its own limit.
constexpr int kBacklog = 4096;

void SetOption(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof(value));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const Address& address) {
  auto listener = std::make_unique<Listener>();
  const std::string what = "cannot listen on " + address.ToString();
  listener->address_ = address;
  if (address.is_unix()) RETURN_IF_ERROR(Annotate(what, listener->ClaimPath()));
  listener->socket_ =
      Descriptor(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!listener->socket_) return SystemError(what);
  SetOption(listener->socket_, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(listener->fd(), address.get(), address.size) != 0) return SystemError(what);
  listener->owns_path_ = address.is_unix();
  // Anyone may connect, as to a loopback port. The socket's folder can narrow that.
  if (address.is_unix() && chmod(address.path().c_str(), 0666) != 0) return SystemError(what);
  if (listen(listener->fd(), kBacklog) != 0) return SystemError(what);
  const std::optional<Address> bound = Address::OfSocket(listener->fd());
  if (!bound) return SystemError(what);
  listener->address_ = *bound;
  return listener;
}

Listener::~Listener() {
  if (owns_path_) unlink(address_.path().c_str());
}

absl::Status Listener::ClaimPath() {
  const std::string path = address_.path();
  const std::string lock_path = path + ".lock";
  lock_ = Descriptor(open(lock_path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!lock_) return SystemError(lock_path);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return Unavailable("another daemon has it");
  struct stat file {};
  if (lstat(path.c_str(), &file) != 0) return absl::OkStatus();
  if (!S_ISSOCK(file.st_mode)) return Unavailable("it exists and is not a socket");
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), address_.get(), address_.size) == 0 || errno != ECONNREFUSED)
    return Unavailable("another program listens there");
  return unlink(path.c_str()) == 0 ? absl::OkStatus() : SystemError(path);
}

Accepted Listener::Accept() {
  Accepted accepted{Descriptor(accept4(fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC))};
  if (!accepted.socket) return accepted;
  if (address_.is_unix()) {
    ucred peer{};
    socklen_t size = sizeof(peer);
    if (getsockopt(accepted.socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
      accepted.uid = peer.uid;
  } else {
    SetOption(accepted.socket, IPPROTO_TCP, TCP_NODELAY, 1);
    SetOption(accepted.socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    // Without a limit, each client that never reads holds megabytes of the kernel's memory.
    SetOption(accepted.socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 64 << 10);
  }
  return accepted;
}

}  // namespace slurmlens::net
