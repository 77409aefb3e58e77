#include "http/server.h"

#include "http/routes.h"

namespace slurmlens::http {

Server::Server(net::Loop& loop, serve::Dispatcher& dispatcher)
    : loop_(loop),
      dispatcher_(dispatcher),
      api_limiter_(loop, dispatcher, serve::ConnectionLimiter::Kind::kHttp,
                   HooksFor(Scope::kEverything)),
      metrics_limiter_(loop, dispatcher, serve::ConnectionLimiter::Kind::kMetrics,
                       HooksFor(Scope::kMetricsOnly)) {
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
  std::unique_ptr<net::Stream> stream =
      accepted.tls ? accepted.tls->Adopt(loop_, std::move(accepted.socket),
                                         net::TlsSettings::Protocol::kHttp1)
                   : loop_.Adopt(std::move(accepted.socket));
  if (!stream) return;
  const auto connection = std::make_shared<Connection>(
      loop_, std::move(stream), accepted.credentials,
      [this, scope](const Request& request, serve::Credentials credentials, Responder responder) {
        credentials.ReadAuthorization(request.authorization);
        Route(dispatcher_, scope, request, credentials, std::move(responder));
      },
      [this, permit = accepted.permit](Connection& closed) { connections_.erase(&closed); });
  connections_[connection.get()] = connection;
  connection->Start();
}

void Server::Sweep() {
  std::vector<std::shared_ptr<Connection>> all;
  for (const auto& entry : connections_) all.push_back(entry.second);
  const Tick now = std::chrono::steady_clock::now();
  for (const auto& connection : all) connection->CheckDeadline(now);
  dispatcher_.own_metrics().SetConnections(api::Transport::kHttp, connections_.size());
}

}  // namespace slurmlens::http
