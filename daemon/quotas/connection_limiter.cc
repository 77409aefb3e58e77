#include "quotas/connection_limiter.h"

#include <sys/resource.h>

#include "net/peer.h"
#include "system/log.h"

namespace slurmlens::serve {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxRefusedOpen = 8;

// Descriptors are handed out lowest first, so a high one means that few are left. The highest are
// kept for Slurm's commands, and those below them are divided among the listeners.
struct DescriptorLimits {
  explicit DescriptorLimits(size_t listeners) {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    const size_t divided = std::min<rlim_t>(limit.rlim_cur / 4, 2048);
    highest = limit.rlim_cur - std::min<rlim_t>(limit.rlim_cur / 4, 256);
    common = highest - divided;
    each = std::max<size_t>(divided / listeners / 2, 1);
  }

  size_t highest = SIZE_MAX;
  size_t common = SIZE_MAX;
  size_t each = 1;  // A listener may have so many connections, and examine as many.
};

}  // namespace

ConnectionLimiter::ConnectionLimiter(net::Loop& loop, Dispatcher& dispatcher,
                                     std::unique_ptr<net::Listener> listener, size_t listeners,
                                     Transport transport, bool is_api, Hooks hooks)
    : dispatcher_(dispatcher),
      address_(listener->address()),
      listeners_(listeners),
      transport_(transport),
      is_api_(is_api),
      hooks_(std::move(hooks)) {
  loop.Every(500ms, [this] {
    while (!refused_.empty() && refused_.front().first < std::chrono::steady_clock::now())
      refused_.pop_front();
  });
  loop.Accept(std::move(listener), [this](net::Accepted one) { OnAccept(std::move(one)); });
}

ConnectionLimiter::Client ConnectionLimiter::ClientOf(const net::Accepted& accepted) {
  static uint64_t connections = 0;
  if (accepted.uid) return {ClientId(ClientKind::kUnixUser, *accepted.uid), accepted.uid};
  if (const auto uid = net::LocalPeerUid(accepted.socket.get()))
    return {ClientId(ClientKind::kTcpUser, *uid), uid};
  if (const auto network = net::PeerNetwork(accepted.socket.get()))
    return {ClientId(ClientKind::kNetwork, *network)};
  return {ClientId(ClientKind::kConnection, ++connections)};
}

absl::Status ConnectionLimiter::CheckLimits(const net::Accepted& accepted, const Client& client,
                                            const Settings& settings) const {
  const DescriptorLimits descriptors(listeners_);
  const auto fd = static_cast<size_t>(accepted.socket.get());
  const bool is_admin = settings.authenticator.IsAdmin(accepted.uid);
  const size_t kept = descriptors.each * (is_admin ? 2 : 1);
  if (fd >= descriptors.highest || (fd >= descriptors.common && connections_.total() >= kept)) {
    return absl::ResourceExhaustedError(
        "too many connections for the daemon's limit on file descriptors");
  }
  if (is_admin) return absl::OkStatus();
  // A trusted proxy's connections are those of all its users, whose calls each have their share.
  const bool has_own_limit = client.uid && !settings.authenticator.IsAdmin(client.uid) &&
                             !settings.authenticator.IsProxy(accepted.uid);
  const Quota::Verdict verdict = connections_.Check(
      client.id,
      {has_own_limit ? settings.max_connections_per_user : SIZE_MAX, settings.max_connections});
  if (verdict == Quota::Verdict::kEnough) return absl::OkStatus();
  if (verdict == Quota::Verdict::kClientIsFull) {
    return absl::ResourceExhaustedError(
        fmt::format("too many connections from uid {}: --max-connections-per-user is {}",
                    client.uid.value_or(0), settings.max_connections_per_user));
  }
  return absl::ResourceExhaustedError(fmt::format(
      "too many connections: --max-connections is {}{}", settings.max_connections,
      verdict == Quota::Verdict::kRestIsKept ? ", and the rest is kept for other clients" : ""));
}

void ConnectionLimiter::OnAccept(net::Accepted accepted) {
  const auto settings = dispatcher_.settings();
  const auto tls = is_api_ && !address_.is_unix() ? settings->tls : nullptr;
  const Client client = ClientOf(accepted);
  absl::Status allowed = CheckLimits(accepted, client, *settings);
  if (const Tick now = std::chrono::steady_clock::now();
      !allowed.ok() && hooks_.sweep && now >= next_sweep_) {
    next_sweep_ = now + 100ms;
    hooks_.sweep();
    allowed = CheckLimits(accepted, client, *settings);
  }
  AcceptedConnection connection{
      std::move(accepted.socket),
      {.client = client.id, .uid = accepted.uid, .remote = is_api_ && !address_.is_local()},
      tls};
  if (allowed.ok()) {
    connection.permit = std::make_shared<Quota::Permit>(connections_.Take(client.id));
    return hooks_.admit(std::move(connection));
  }
  const DescriptorLimits descriptors(listeners_);
  if (hooks_.examine && static_cast<size_t>(connection.socket.get()) < descriptors.highest)
    return hooks_.examine(std::move(connection), allowed, descriptors.each);
  Refuse(std::move(connection.socket), allowed, /*can_reply=*/!tls);
}

void ConnectionLimiter::NoteRefusal(const absl::Status& why) {
  dispatcher_.own_metrics().CountRefusal(transport_);
  const Tick now = std::chrono::steady_clock::now();
  if (now < next_log_) return;
  next_log_ = now + 1min;
  LogWarning("refusing connections: " + MessageOf(why));
}

void ConnectionLimiter::Refuse(Descriptor socket, const absl::Status& why, bool can_reply) {
  NoteRefusal(why);
  if (!can_reply) return;
  const std::string bytes = hooks_.refusal(why);
  send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(socket.get(), SHUT_WR);
  // Closed at once, it would be reset before the client could read why.
  refused_.emplace_back(std::chrono::steady_clock::now() + 500ms, std::move(socket));
  if (refused_.size() > kMaxRefusedOpen) refused_.pop_front();
}

}  // namespace slurmlens::serve
