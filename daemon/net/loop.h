#pragma once

#include <functional>
#include <memory>

#include "base/units.h"
#include "net/listener.h"
#include "net/stream.h"

namespace asio {
class io_context;
}

namespace slurmlens::net {

// The one thread that owns the daemon's sockets. Nothing that runs on it may block.
class Loop {
 public:
  Loop();
  ~Loop();

  void Start();
  // Waits for the thread. Tasks that have not run never will.
  void Stop();

  // Thread-safe.
  void Post(std::function<void()> task);
  bool IsCurrent() const;

  // These are for the loop's thread, or for before Start.
  void Every(Duration period, std::function<void()> task);
  void After(Duration delay, std::function<void()> task);
  // While descriptors have run out, clients wait in the backlog.
  void Accept(std::unique_ptr<Listener> listener, std::function<void(Accepted)> on_accept);
  // Null if the system is out of resources.
  std::unique_ptr<Stream> Adopt(Descriptor socket);
  asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace slurmlens::net
