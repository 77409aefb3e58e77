#include "http/server.h"

#include "http/host_check.h"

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
  ASSIGN_OR_RETURN(const Caller caller, settings.authenticator.Identify(credentials));
  return caller.admin ? absl::OkStatus() : host;
}

bool AlwaysGetsIn(const serve::Settings& settings, const Request& request,
                  const serve::Credentials& credentials) {
  if (request.path == "/metrics" || request.path == "/healthz" || request.path == "/readyz")
    return true;
  const absl::StatusOr<Caller> caller = settings.authenticator.Identify(credentials);
  return caller.ok() && caller->admin;
}

std::string RefusalBytes(const absl::Status& why) {
  std::string bytes;
  for (const serve::Bytes& part : Serialize(ErrorResponse(why), {})) bytes += *part;
  return bytes;
}

}  // namespace

Server::Server(net::Loop& loop, serve::Dispatcher& dispatcher)
    : loop_(loop), dispatcher_(dispatcher) {
  OwnHostNames();  // Begins their lookup.
  loop_.Every(std::chrono::milliseconds(500), [this] { Sweep(); });
}

void Server::Serve(std::unique_ptr<net::Listener> listener, size_t listeners, Routes routes) {
  Port& port = ports_.emplace_back();
  port.routes = routes;
  port.limiter.emplace(
      loop_, dispatcher_, std::move(listener), listeners, Transport::kHttp,
      routes == Routes::kEverything,
      serve::ConnectionLimiter::Hooks{
          .admit =
              [this, &port](serve::AcceptedConnection accepted) {
                Admit(std::move(accepted), port, absl::OkStatus());
              },
          .refusal = RefusalBytes,
          .examine = [this, &port](
                         serve::AcceptedConnection accepted, const absl::Status& why,
                         size_t room) { Examine(std::move(accepted), port, why, room); }});
}

// The oldest that is not being answered makes room for it.
void Server::Examine(serve::AcceptedConnection accepted, Port& port, const absl::Status& over,
                     size_t room) {
  auto& examined = port.examined;
  std::erase_if(examined, [](const auto& weak) { return weak.expired(); });
  if (examined.size() >= room) {
    auto oldest =
        std::ranges::find_if(examined, [](const auto& weak) { return !weak.lock()->busy(); });
    if (oldest == examined.end()) oldest = examined.begin();
    oldest->lock()->Dismiss();
    examined.erase(oldest);
  }
  examined.push_back(Admit(std::move(accepted), port, over));
}

std::shared_ptr<Connection> Server::Admit(serve::AcceptedConnection accepted, Port& port,
                                          const absl::Status& over) {
  const std::optional<uint16_t> loopback = LoopbackPortOf(accepted.socket);
  const int fd = accepted.socket.get();
  std::unique_ptr<net::Stream> stream =
      accepted.tls ? accepted.tls->Adopt(loop_, std::move(accepted.socket),
                                         net::TlsSettings::Protocol::kHttp1)
                   : loop_.Adopt(std::move(accepted.socket));
  if (!stream) return nullptr;
  const auto refusal = [&port, over] {
    port.limiter->NoteRefusal(over);
    return ErrorResponse(over);
  };
  auto connection = std::make_shared<Connection>(
      loop_, std::move(stream), fd, accepted.credentials,
      [this, routes = port.routes, loopback, is_over = !over.ok(), refusal](
          const Request& request, serve::Credentials credentials, Responder responder) {
        credentials.ReadAuthorization(request.authorization);
        credentials.forwarded_user = request.forwarded_user;
        if (is_over && !AlwaysGetsIn(*dispatcher_.settings(), request, credentials))
          return responder.Respond(refusal());
        const absl::Status allowed =
            loopback
                ? CheckHostOrCredentials(*dispatcher_.settings(), request, credentials, *loopback)
                : absl::OkStatus();
        if (!allowed.ok()) return responder.Respond(ErrorResponse(allowed));
        Route(dispatcher_, routes, request, credentials, std::move(responder));
      },
      [this, permit = accepted.permit](Connection& closed) { connections_.erase(&closed); });
  connections_[connection.get()] = connection;
  if (!over.ok()) connection->AllowOneRequest(refusal);
  connection->Start();
  return connection;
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
  dispatcher_.own_metrics().SetConnections(Transport::kHttp, connections_.size());
}

}  // namespace slurmlens::http
