#pragma once

#include <memory>

#include <absl/container/flat_hash_map.h>

#include "http/connection.h"
#include "serve/connection_limiter.h"

namespace slurmlens::http {

enum class Scope : uint8_t { kEverything, kMetricsOnly };

// The HTTP front: it owns the connections, and holds no thread for any. For the loop's thread, or
// for while the loop is not running.
class Server {
 public:
  Server(net::Loop& loop, serve::Dispatcher& dispatcher);

  void Serve(std::unique_ptr<net::Listener> listener, Scope scope);
  // Runs `task` once no request awaits its response or the rest of it.
  void WhenIdle(const std::function<void()>& task);

 private:
  serve::ConnectionLimiter::Hooks HooksFor(Scope scope);
  void Admit(serve::AcceptedConnection accepted, Scope scope);
  void Sweep();

  net::Loop& loop_;
  serve::Dispatcher& dispatcher_;
  serve::ConnectionLimiter api_limiter_;
  serve::ConnectionLimiter metrics_limiter_;
  absl::flat_hash_map<Connection*, std::shared_ptr<Connection>> connections_;
};

}  // namespace slurmlens::http
