#pragma once

#include <list>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "http/connection.h"
#include "quotas/connection_limiter.h"

namespace slurmlens::http {

enum class Routes : uint8_t { kEverything, kMetricsOnly };

// The HTTP front: it owns the connections, and holds no thread for any. For the loop's thread, or
// for while the loop is not running.
class Server {
 public:
  Server(net::Loop& loop, serve::Dispatcher& dispatcher);

  // `listeners` is how many the daemon has.
  void Serve(std::unique_ptr<net::Listener> listener, size_t listeners, Routes routes);
  // Runs `task` once no request awaits its response or the rest of it.
  void WhenIdle(const std::function<void()>& task);

 private:
  struct Port {
    Routes routes;
    std::optional<serve::ConnectionLimiter> limiter;
    std::deque<std::weak_ptr<Connection>> examined;  // Those that are over a limit.
  };

  // With an error in `over`, only a scrape or an admin is served.
  std::shared_ptr<Connection> Admit(serve::AcceptedConnection accepted, Port& port,
                                    const absl::Status& over);
  void Examine(serve::AcceptedConnection accepted, Port& port, const absl::Status& over,
               size_t room);
  void Sweep();

  net::Loop& loop_;
  serve::Dispatcher& dispatcher_;
  std::list<Port> ports_;
  absl::flat_hash_map<Connection*, std::shared_ptr<Connection>> connections_;
};

// Sees to the response to a well-formed request. Never blocks.
void Route(serve::Dispatcher& dispatcher, Routes routes, const Request& request,
           const serve::Credentials& caller, Responder responder);

}  // namespace slurmlens::http
