#include "grpc/peers.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <random>

#include "base/text.h"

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

void Peers::Add(int fd, const serve::Credentials& credentials, std::shared_ptr<void> permit) {
  const MutexLock lock(mutex_);
  peers_[fd] = {InodeOf(fd), credentials, std::move(permit)};
}

serve::Credentials Peers::Find(std::string_view peer) const {
  const bool named = ConsumePrefix(peer, "fd:") ||
                     (ConsumePrefix(peer, "unix-abstract:") && ConsumePrefix(peer, kNamePrefix));
  const int fd = named ? ParseNumber<int>(Cut(peer, '-').first).value_or(-1) : -1;
  const MutexLock lock(mutex_);
  const auto found = peers_.find(fd);
  return found == peers_.end() ? serve::Credentials{.remote = true} : found->second.credentials;
}

size_t Peers::Sweep() {
  const MutexLock lock(mutex_);
  absl::erase_if(peers_,
                 [](const auto& entry) { return InodeOf(entry.first) != entry.second.inode; });
  return peers_.size();
}

}  // namespace slurmlens::rpc
