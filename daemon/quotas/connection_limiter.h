#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "net/loop.h"
#include "net/tls.h"
#include "serve/dispatcher.h"

namespace slurmlens::serve {

struct AcceptedConnection {
  Descriptor socket;
  Credentials credentials;
  std::shared_ptr<const net::TlsSettings> tls;  // Null for a plain connection.
  std::shared_ptr<Quota::Permit> permit;        // It counts against the limits while this lives.
};

// Accepts or refuses the connections of one listener. Each has room of its own, so that a flood on
// one does not lock out the others. For the loop's thread.
class ConnectionLimiter {
 public:
  struct Hooks {
    std::function<void(AcceptedConnection)> admit;
    std::function<std::string(const absl::Status&)> refusal;  // Its bytes in this protocol.
    std::function<void()> sweep;  // Releases closed connections' permits. May be null.
    // Gets one that is over a limit, to see whether it is a scrape or an admin. It is to keep no
    // more than `room` of them. May be null.
    std::function<void(AcceptedConnection, const absl::Status& why, size_t room)> examine;
  };

  // `listeners` is how many the daemon has. Remote callers of the API need credentials.
  ConnectionLimiter(net::Loop& loop, Dispatcher& dispatcher,
                    std::unique_ptr<net::Listener> listener, size_t listeners, Transport transport,
                    bool is_api, Hooks hooks);

  // Counts a refusal, and logs one now and then.
  void NoteRefusal(const absl::Status& why);

 private:
  // A client, and its uid as far as that is known.
  struct Client {
    uint64_t id = 0;
    std::optional<uint32_t> uid;
  };

  void OnAccept(net::Accepted accepted);
  static Client ClientOf(const net::Accepted& accepted);
  absl::Status CheckLimits(const net::Accepted& accepted, const Client& client,
                           const Settings& settings) const;
  void Refuse(Descriptor socket, const absl::Status& why, bool can_reply);

  Dispatcher& dispatcher_;
  const net::Address address_;
  const size_t listeners_;
  const Transport transport_;
  const bool is_api_;
  const Hooks hooks_;
  Quota connections_;
  std::deque<std::pair<Tick, Descriptor>> refused_;
  Tick next_sweep_;
  Tick next_log_;
};

}  // namespace slurmlens::serve
