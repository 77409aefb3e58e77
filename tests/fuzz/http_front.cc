// Sends any bytes to a whole daemon that replays a fixture, over a unix socket in the working
// folder.
#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "daemon.h"
#include "options/keys.h"

namespace slurmlens {
namespace {

const net::Address& AddressOfDaemon() {
  static const Options kOptions = BuildOptions({{"replay", {"", {FIXTURES_DIR "/25.11"}}},
                                                {"http", {"", {"unix:http.sock"}}},
                                                {"grpc", {"", {}}}})
                                      .value();
  // Stopping answers open waits, so it must come before the statics are destroyed, as it does in
  // main(). Exit destroys a thread's objects first.
  thread_local Daemon daemon(kOptions);
  static const bool kStarted = std::signal(SIGPIPE, SIG_IGN) != SIG_ERR && daemon.Start().ok();
  if (!kStarted) std::abort();
  return kOptions.http[0];
}

// Reads until the daemon closes the connection, or is silent for that long, as it is in a wait.
std::string Exchange(std::string_view bytes, int timeout_millis) {
  const net::Address& address = AddressOfDaemon();
  const Descriptor client(socket(AF_UNIX, SOCK_STREAM, 0));
  if (connect(client.get(), address.get(), address.size) != 0) std::abort();
  send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(client.get(), SHUT_WR);
  std::string reply;
  char buffer[65536];
  for (pollfd readable{client.get(), POLLIN}; poll(&readable, 1, timeout_millis) != 0;) {
    const ssize_t size = recv(client.get(), buffer, sizeof(buffer), MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN)) break;
    if (size > 0) reply.append(buffer, size);
  }
  return reply;
}

}  // namespace
}  // namespace slurmlens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string reply = slurmlens::Exchange({reinterpret_cast<const char*>(data), size}, 30);
  if (!reply.empty() && (!reply.starts_with("HTTP/1.1 ") || reply.starts_with("HTTP/1.1 500")))
    std::abort();
  if (!slurmlens::Exchange("GET /healthz HTTP/1.0\r\n\r\n", -1).ends_with("ok\n")) std::abort();
  return 0;
}
