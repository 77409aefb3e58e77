#include "serve/connection_limiter.h"

#include <sys/resource.h>

#include "collect/log.h"

namespace slurmlens::serve {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxRefusedOpen = 8;

// Descriptors are handed out lowest first, so a high one means that few are left. The rest are
// kept for Slurm's commands, and the first of those for scrapes.
bool IsLowOnDescriptors(int fd, ConnectionLimiter::Kind kind) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return false;
  const rlim_t reserve = std::min<rlim_t>(limit.rlim_cur / 4, 256) /
                         (kind == ConnectionLimiter::Kind::kMetrics ? 2 : 1);
  return fd + reserve >= limit.rlim_cur;
}

}  // namespace

ConnectionLimiter::ConnectionLimiter(net::Loop& loop, Dispatcher& dispatcher, Kind kind,
                                     Hooks hooks)
    : loop_(loop), dispatcher_(dispatcher), kind_(kind), hooks_(std::move(hooks)) {
  loop_.Every(500ms, [this] {
    while (!refused_.empty() && refused_.front().first < std::chrono::steady_clock::now())
      refused_.pop_front();
  });
}

void ConnectionLimiter::Serve(std::unique_ptr<net::Listener> listener) {
  const net::Address address = listener->address();
  loop_.Accept(std::move(listener),
               [this, address](net::Accepted accepted) { OnAccept(std::move(accepted), address); });
}

absl::Status ConnectionLimiter::CheckLimits(const net::Accepted& accepted,
                                            const Settings& settings) const {
  if (IsLowOnDescriptors(accepted.socket.get(), kind_)) {
    return absl::ResourceExhaustedError(
        "too many connections for the daemon's limit on file descriptors");
  }
  if (open_->taken >= settings.max_connections) {
    return absl::ResourceExhaustedError(
        fmt::format("too many connections: --max-connections is {}", settings.max_connections));
  }
  const auto own = accepted.uid ? open_->by_uid.find(*accepted.uid) : open_->by_uid.end();
  if (own != open_->by_uid.end() && own->second >= settings.max_connections_per_user &&
      !settings.authenticator.IsAdmin(accepted.uid)) {
    return absl::ResourceExhaustedError(
        fmt::format("too many connections from uid {}: --max-connections-per-user is {}",
                    *accepted.uid, settings.max_connections_per_user));
  }
  return absl::OkStatus();
}

void ConnectionLimiter::OnAccept(net::Accepted accepted, const net::Address& address) {
  static uint64_t next_client = uint64_t{1} << 32;  // Above every uid.
  const auto settings = dispatcher_.settings();
  const bool is_api = kind_ != Kind::kMetrics;
  const auto tls = is_api && !address.is_unix() ? settings->tls : nullptr;
  absl::Status allowed = CheckLimits(accepted, *settings);
  if (const Tick now = std::chrono::steady_clock::now();
      !allowed.ok() && hooks_.sweep && now >= next_sweep_) {
    next_sweep_ = now + 100ms;
    hooks_.sweep();
    allowed = CheckLimits(accepted, *settings);
  }
  if (!allowed.ok()) return Refuse(std::move(accepted.socket), allowed, /*can_reply=*/!tls);
  const std::optional<uint32_t> uid = accepted.uid;
  ++open_->taken;
  if (uid) ++open_->by_uid[*uid];
  const auto release = [counts = open_, uid](void*) {
    --counts->taken;
    if (uid && --counts->by_uid[*uid] == 0) counts->by_uid.erase(*uid);
  };
  hooks_.admit(
      {std::move(accepted.socket),
       {.client = uid ? *uid : next_client++, .uid = uid, .remote = is_api && !address.is_local()},
       tls,
       {nullptr, release}});
}

void ConnectionLimiter::Refuse(Descriptor socket, const absl::Status& why, bool can_reply) {
  dispatcher_.own_metrics().CountRefusal(kind_ == Kind::kGrpc ? api::Transport::kGrpc
                                                              : api::Transport::kHttp);
  const Tick now = std::chrono::steady_clock::now();
  if (now >= next_log_) {
    next_log_ = now + 1min;
    LogWarning("refusing connections: " + MessageOf(why));
  }
  if (!can_reply) return;
  const std::string bytes = hooks_.refusal(why);
  send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(socket.get(), SHUT_WR);
  // Closed at once, it would be reset before the client could read why.
  refused_.emplace_back(now + 500ms, std::move(socket));
  if (refused_.size() > kMaxRefusedOpen) refused_.pop_front();
}

}  // namespace slurmlens::serve
