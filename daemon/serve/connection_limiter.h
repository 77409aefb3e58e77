#pragma once

#include <deque>
#include <functional>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "net/loop.h"
#include "net/tls.h"
#include "serve/dispatcher.h"

namespace slurmlens::serve {

// A connection that is within the limits.
struct AcceptedConnection {
  Descriptor socket;
  Credentials credentials;
  std::shared_ptr<const net::TlsSettings> tls;  // Null for a plain connection.
  std::shared_ptr<void> permit;                 // It counts against the limits while this lives.
};

// Accepts or refuses connections. HTTP, gRPC and --metrics each have their own limiter, so that
// a flood on one does not lock out the others. For the loop's thread.
class ConnectionLimiter {
 public:
  enum class Kind : uint8_t { kHttp, kGrpc, kMetrics };

  struct Hooks {
    std::function<void(AcceptedConnection)> admit;
    std::function<std::string(const absl::Status&)> refusal;  // Its bytes in this protocol.
    std::function<void()> sweep;  // Releases closed connections' permits. May be null.
  };

  ConnectionLimiter(net::Loop& loop, Dispatcher& dispatcher, Kind kind, Hooks hooks);

  void Serve(std::unique_ptr<net::Listener> listener);

 private:
  struct OpenCounts {
    size_t taken = 0;
    absl::flat_hash_map<uint32_t, size_t> by_uid;
  };

  void OnAccept(net::Accepted accepted, const net::Address& address);
  absl::Status CheckLimits(const net::Accepted& accepted, const Settings& settings) const;
  void Refuse(Descriptor socket, const absl::Status& why, bool can_reply);

  net::Loop& loop_;
  Dispatcher& dispatcher_;
  const Kind kind_;
  const Hooks hooks_;
  const std::shared_ptr<OpenCounts> open_ = std::make_shared<OpenCounts>();
  std::deque<std::pair<Tick, Descriptor>> refused_;
  Tick next_sweep_;
  Tick next_log_;
};

}  // namespace slurmlens::serve
