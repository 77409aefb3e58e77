#pragma once

#include <array>
#include <functional>
#include <memory>

#include "net/loop.h"

namespace slurmlens::rpc {

// Passes a connection to gRPC through a socket pair: gRPC can take an accepted one only in the
// clear. It lives on the loop's thread for as long as both of its ends do.
class Tunnel : public std::enable_shared_from_this<Tunnel> {
 public:
  // After the handshake, `on_open` gets the clear end, and who certified the client.
  using OnOpen = std::function<void(Descriptor, std::optional<net::Authority>)>;
  static void Open(net::Loop& loop, std::unique_ptr<net::Stream> outer, OnOpen on_open);

 private:
  void Pump(size_t from);
  void Forward(size_t from, std::string_view bytes);
  void Close();

  std::array<std::unique_ptr<net::Stream>, 2> ends_;
  std::array<std::string, 2> buffers_;
};

}  // namespace slurmlens::rpc
