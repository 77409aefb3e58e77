#include "http/server.h"

#include "http/host_check.h"
#include "http/routes.h"
#include "net/host_names.h"

namespace slurmlens::http {
namespace {

// Nothing unless the connection came over loopback TCP. If the system cannot say, it may have.
std::optional<uint16_t> LoopbackPortOf(const Descriptor& socket) {
  const std::optional<net::Address> address = net::Address::OfSocket(socket.get());
  if (!address) return 0;
  return address->is_local() && !address->is_unix() ? std::optional(address->port()) : std::nullopt;
}

absl::Status CheckHostOrCredentials(const serve::Settings& settings, const Request& request,
                                    const serve::Credentials& credentials, uint16_t port) {
  absl::Status host = CheckHost(request.host, port, settings.allowed_hosts);
  if (host.ok()) return host;
  ASSIGN_OR_RETURN(const api::Caller caller, settings.authenticator.Identify(credentials));
  return caller.admin ? absl::OkStatus() : host;
}

}  // namespace

Server::Server(net::Loop& loop, serve::Dispatcher& dispatcher)
    : loop_(loop),
      dispatcher_(dispatcher),
      api_limiter_(loop, dispatcher, serve::ConnectionLimiter::Kind::kHttp,
                   HooksFor(Scope::kEverything)),
      metrics_limiter_(loop, dispatcher, serve::ConnectionLimiter::Kind::kMetrics,
                       HooksFor(Scope::kMetricsOnly)) {
  net::OwnHostNames();  // Begins their lookup.
  loop_.Every(std::chrono::milliseconds(500), [this] { Sweep(); });
}

void Server::Serve(std::unique_ptr<net::Listener> listener, Scope scope) {
  (scope == Scope::kEverything ? api_limiter_ : metrics_limiter_).Serve(std::move(listener));
}

serve::ConnectionLimiter::Hooks Server::HooksFor(Scope scope) {
  return {.admit = [this, scope](
                       serve::AcceptedConnection accepted) { Admit(std::move(accepted), scope); },
          .refusal =
              [](const absl::Status& why) {
                std::string bytes;
                for (const serve::Bytes& part : Serialize(ErrorResponse(why), {})) bytes += *part;
                return bytes;
              }};
}

void Server::Admit(serve::AcceptedConnection accepted, Scope scope) {
  const std::optional<uint16_t> port = LoopbackPortOf(accepted.socket);
  std::unique_ptr<net::Stream> stream =
      accepted.tls ? accepted.tls->Adopt(loop_, std::move(accepted.socket),
                                         net::TlsSettings::Protocol::kHttp1)
                   : loop_.Adopt(std::move(accepted.socket));
  if (!stream) return;
  const auto connection = std::make_shared<Connection>(
      loop_, std::move(stream), accepted.credentials,
      [this, scope, port](const Request& request, serve::Credentials credentials,
                          Responder responder) {
        credentials.ReadAuthorization(request.authorization);
        const absl::Status allowed =
            port ? CheckHostOrCredentials(*dispatcher_.settings(), request, credentials, *port)
                 : absl::OkStatus();
        if (!allowed.ok()) return responder.Respond(ErrorResponse(allowed));
        Route(dispatcher_, scope, request, credentials, std::move(responder));
      },
      [this, permit = accepted.permit](Connection& closed) { connections_.erase(&closed); });
  connections_[connection.get()] = connection;
  connection->Start();
}

void Server::WhenIdle(const std::function<void()>& task) {
  const auto is_busy = [](const auto& entry) { return entry.second->busy(); };
  if (std::ranges::none_of(connections_, is_busy)) return task();
  loop_.After(std::chrono::milliseconds(5), [this, task] { WhenIdle(task); });
}

void Server::Sweep() {
  std::vector<std::shared_ptr<Connection>> all;
  for (const auto& entry : connections_) all.push_back(entry.second);
  const Tick now = std::chrono::steady_clock::now();
  for (const auto& connection : all) connection->CheckDeadline(now);
  dispatcher_.own_metrics().SetConnections(api::Transport::kHttp, connections_.size());
}

}  // namespace slurmlens::http
