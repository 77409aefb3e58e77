#include "grpc/peers.h"

#include <sys/stat.h>

#include "base/text.h"

namespace slurmlens::rpc {
namespace {

ino_t InodeOf(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

void Peers::Add(int fd, const serve::Credentials& credentials, std::shared_ptr<void> seat) {
  const std::lock_guard lock(mutex_);
  peers_[fd] = {InodeOf(fd), credentials, std::move(seat)};
}

serve::Credentials Peers::Find(std::string_view peer) const {
  const int fd = ConsumePrefix(peer, "fd:") ? ParseNumber<int>(peer).value_or(-1) : -1;
  const std::lock_guard lock(mutex_);
  const auto found = peers_.find(fd);
  return found == peers_.end() ? serve::Credentials{.remote = true} : found->second.credentials;
}

size_t Peers::Sweep() {
  const std::lock_guard lock(mutex_);
  absl::erase_if(peers_,
                 [](const auto& entry) { return InodeOf(entry.first) != entry.second.inode; });
  return peers_.size();
}

}  // namespace slurmlens::rpc
