#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "net/authority.h"

namespace slurmlens::net {

// A connection, for use on its Loop's thread alone. One read and one write may be under way, and
// their `done` must keep the stream and the bytes alive.
class Stream {
 public:
  // Gets the number of bytes moved: 0 if the connection has ended. Never called from within the
  // call that it was given to.
  using Done = std::function<void(size_t)>;

  struct Opened {
    bool ok = false;
    std::optional<Authority> authority;  // The root of the client's certificate, if it showed one.
  };

  virtual ~Stream() = default;
  // Comes before all else. With no handshake to make, it calls `done` at once.
  virtual void Open(std::function<void(Opened)> done) = 0;
  virtual void ReadSome(std::span<char> buffer, Done done) = 0;
  virtual void WriteSome(std::span<const std::string_view> pieces, Done done) = 0;
  virtual void EndWriting() = 0;
  virtual void Close() = 0;
};

}  // namespace slurmlens::net
