#include "http/server.h"

#include "http/routes.h"

namespace slurmlens::http {

Server::Server(net::Loop& loop, serve::Dispatcher& dispatcher)
    : loop_(loop),
      dispatcher_(dispatcher),
      api_door_(loop, dispatcher, serve::Door::Kind::kHttp, HooksFor(Scope::kEverything)),
      metrics_door_(loop, dispatcher, serve::Door::Kind::kMetrics, HooksFor(Scope::kMetricsOnly)) {
  loop_.Every(std::chrono::milliseconds(500), [this] { Sweep(); });
}

void Server::Serve(std::unique_ptr<net::Listener> listener, Scope scope) {
  (scope == Scope::kEverything ? api_door_ : metrics_door_).Serve(std::move(listener));
}

serve::Door::Hooks Server::HooksFor(Scope scope) {
  return {.admit = [this, scope](serve::Guest guest) { Admit(std::move(guest), scope); },
          .refusal =
              [](const absl::Status& why) {
                std::string bytes;
                for (const serve::Bytes& part : Serialize(ErrorResponse(why), {})) bytes += *part;
                return bytes;
              }};
}

void Server::Admit(serve::Guest guest, Scope scope) {
  std::unique_ptr<net::Stream> stream =
      guest.tls
          ? guest.tls->Adopt(loop_, std::move(guest.socket), net::TlsSettings::Protocol::kHttp1)
          : loop_.Adopt(std::move(guest.socket));
  if (!stream) return;
  const auto connection = std::make_shared<Connection>(
      loop_, std::move(stream), guest.credentials,
      [this, scope](const Request& request, serve::Credentials credentials, Responder responder) {
        credentials.Present(request.authorization);
        Route(dispatcher_, scope, request, credentials, std::move(responder));
      },
      [this, seat = guest.seat](Connection& closed) { connections_.erase(&closed); });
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
