#include "http/server.h"

#include "http/routes.h"
#include "serve/callers.h"

namespace slurmlens::http {

Server::Server(net::Loop& loop, serve::Dispatcher& dispatcher)
    : loop_(loop), dispatcher_(dispatcher) {
  loop_.Every(std::chrono::milliseconds(500), [this] { Sweep(); });
}

void Server::Serve(std::unique_ptr<net::Listener> listener, Scope scope) {
  loop_.Accept(std::move(listener),
               [this, scope](net::Accepted accepted) { Admit(std::move(accepted), scope); });
}

void Server::Admit(net::Accepted accepted, Scope scope) {
  const api::Caller caller = serve::CallerOf(accepted);
  std::unique_ptr<net::Stream> stream = loop_.Adopt(std::move(accepted.socket));
  if (!stream) return;
  const auto connection = std::make_shared<Connection>(
      loop_, std::move(stream), caller,
      [this, scope](const Request& request, const api::Caller& caller, Responder responder) {
        Route(dispatcher_, scope, request, caller, std::move(responder));
      },
      [this](Connection& closed) { connections_.erase(&closed); });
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
