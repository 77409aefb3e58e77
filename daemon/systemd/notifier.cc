#include "systemd/notifier.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "system/files.h"
#include "system/log.h"

namespace slurmlens::systemd {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

absl::Status Send(std::string_view path, std::string_view state) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path) || (path[0] != '/' && path[0] != '@'))
    return Invalid("NOTIFY_SOCKET is not a unix socket's address");
  path.copy(address.sun_path, path.size());
  if (path[0] == '@') address.sun_path[0] = '\0';  // An abstract name.
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  // A full queue is waited for, since a lost READY=1 would fail the start.
  if (!sender || sendto(sender.get(), state.data(), state.size(), MSG_NOSIGNAL,
                        reinterpret_cast<const sockaddr*>(&address),
                        offsetof(sockaddr_un, sun_path) + path.size()) < 0)
    return SystemError(path);
  return absl::OkStatus();
}

}  // namespace

void Notify(std::string_view state) {
  const std::string_view path = Variable("NOTIFY_SOCKET");
  if (path.empty()) return;
  if (const absl::Status sent = Send(path, state); !sent.ok())
    LogWarning(fmt::format("cannot tell systemd {}: {}", state, MessageOf(sent)));
}

std::optional<Duration> WatchdogPeriod() {
  const std::string_view pid = Variable("WATCHDOG_PID");
  const int64_t micros = ParseNumber<int64_t>(Variable("WATCHDOG_USEC")).value_or(0);
  if (micros <= 0 || (!pid.empty() && ParseNumber<pid_t>(pid) != getpid())) return std::nullopt;
  return std::min<std::chrono::microseconds>(std::chrono::microseconds(micros),
                                             std::chrono::hours(24));
}

}  // namespace slurmlens::systemd
