#pragma once

#include <deque>
#include <functional>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "net/loop.h"
#include "net/tls.h"
#include "serve/dispatcher.h"

namespace slurmlens::serve {

// A connection that has been let in.
struct Guest {
  Descriptor socket;
  Credentials credentials;
  std::shared_ptr<const net::TlsSettings> tls;  // Null for a plain connection.
  std::shared_ptr<void> seat;                   // It counts against the limits while this lives.
};

// Lets connections in, within limits of its own, so that a crowd at one door keeps nobody from
// another. For the loop's thread.
class Door {
 public:
  enum class Kind : uint8_t { kHttp, kGrpc, kMetrics };

  struct Hooks {
    std::function<void(Guest)> admit;
    std::function<std::string(const absl::Status&)> refusal;  // Its bytes in this protocol.
    std::function<void()> tidy;  // Frees the seats of connections that have gone. May be null.
  };

  Door(net::Loop& loop, Dispatcher& dispatcher, Kind kind, Hooks hooks);

  void Serve(std::unique_ptr<net::Listener> listener);

 private:
  struct Seats {
    size_t taken = 0;
    absl::flat_hash_map<uint32_t, size_t> by_uid;
  };

  void OnAccept(net::Accepted accepted, const net::Address& address);
  absl::Status CheckRoom(const net::Accepted& accepted, const Settings& settings) const;
  void Refuse(Descriptor socket, const absl::Status& why, bool can_speak);

  net::Loop& loop_;
  Dispatcher& dispatcher_;
  const Kind kind_;
  const Hooks hooks_;
  const std::shared_ptr<Seats> seats_ = std::make_shared<Seats>();
  std::deque<std::pair<Tick, Descriptor>> refused_;
  Tick next_tidy_;
  Tick next_log_;
};

}  // namespace slurmlens::serve
