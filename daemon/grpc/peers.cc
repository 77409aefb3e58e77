#include "grpc/peers.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <random>

#include "base/text.h"
#include "net/address.h"

namespace slurmlens::rpc {
namespace {

constexpr std::string_view kNamePrefix = "slurmlens-";

// `fd` may be closed by now, or be another thread's file. Asking about it is harmless, but TSan
// would count `fstat` as a use of that file.
ino_t InodeOf(int fd) {
  struct stat status {};
  const bool is_open = fstatat(fd, "", &status, AT_EMPTY_PATH) == 0;
  return is_open && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

std::string Ipv4NameOf(int fd) {
  net::Address peer;
  const bool is_ipv4 =
      getpeername(fd, reinterpret_cast<sockaddr*>(&peer.storage), &peer.size) == 0 &&
      peer.storage.ss_family == AF_INET;
  return is_ipv4 ? "ipv4:" + peer.ToString() : "";
}

}  // namespace

bool Peers::NameFarEnd(int far_end, int fd) {
  // Abstract names are shared by the whole machine, so nobody may be able to guess and take it.
  static std::random_device random;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string name = fmt::format("{}{}-{:x}{:x}", kNamePrefix, fd, random(), random());
  name.copy(address.sun_path + 1, name.size());
  return bind(far_end, reinterpret_cast<const sockaddr*>(&address),
              offsetof(sockaddr_un, sun_path) + 1 + name.size()) == 0;
}

int Peers::Named(const std::string& name) const {
  const auto fd = by_name_.find(name);
  const auto peer = fd == by_name_.end() ? peers_.end() : peers_.find(fd->second);
  return peer != peers_.end() && peer->second.name == name ? peer->first : -1;
}

bool Peers::HasOwnName(int fd) const {
  const std::string name = Ipv4NameOf(fd);
  if (name.empty()) return false;
  const MutexLock lock(mutex_);
  const int other = Named(name);
  return other < 0 || InodeOf(other) != peers_.at(other).inode;
}

void Peers::Add(int fd, const serve::Credentials& credentials, std::shared_ptr<void> permit) {
  const std::string name = Ipv4NameOf(fd);
  const MutexLock lock(mutex_);
  peers_[fd] = {InodeOf(fd), name, credentials, std::move(permit)};
  if (!name.empty()) by_name_[name] = fd;
}

serve::Credentials Peers::Find(std::string_view peer) const {
  const bool has_fd = ConsumePrefix(peer, "fd:") ||
                      (ConsumePrefix(peer, "unix-abstract:") && ConsumePrefix(peer, kNamePrefix));
  const MutexLock lock(mutex_);
  const int fd =
      has_fd ? ParseNumber<int>(Cut(peer, '-').first).value_or(-1) : Named(std::string(peer));
  const auto found = peers_.find(fd);
  return found == peers_.end() ? serve::Credentials{.remote = true} : found->second.credentials;
}

size_t Peers::Sweep() {
  const MutexLock lock(mutex_);
  absl::erase_if(peers_,
                 [](const auto& entry) { return InodeOf(entry.first) != entry.second.inode; });
  for (auto entry = by_name_.begin(); entry != by_name_.end();) {
    const auto current = entry++;
    if (Named(current->first) < 0) by_name_.erase(current);
  }
  return peers_.size();
}

}  // namespace slurmlens::rpc
