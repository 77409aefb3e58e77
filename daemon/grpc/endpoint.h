#pragma once

#include <memory>

#include "net/loop.h"
#include "serve/dispatcher.h"

namespace slurmlens::rpc {

// The API over gRPC, with reflection and health. The daemon accepts connections itself: gRPC's
// listener stops for good when descriptors run out once, and cannot tell who is calling.
class Endpoint {
 public:
  // Call it before the loop starts, and destroy it after the loop has stopped.
  Endpoint(net::Loop& loop, serve::Dispatcher& dispatcher);
  // Cancels the calls that are under way.
  ~Endpoint();

  // `listeners` is how many the daemon has.
  void Serve(std::unique_ptr<net::Listener> listener, size_t listeners);
  // Sets the health of the API's service, and of the server as a whole.
  void SetReady(bool ready);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace slurmlens::rpc
