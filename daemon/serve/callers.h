#pragma once

#include <atomic>

#include "api/visibility.h"
#include "net/listener.h"

namespace slurmlens::serve {

// Who is at the other end of a new connection. A user's connections are one client.
inline api::Caller CallerOf(const net::Accepted& accepted) {
  static std::atomic<uint64_t> next_client = uint64_t{1} << 32;
  return {.client = accepted.uid ? *accepted.uid : next_client++};
}

}  // namespace slurmlens::serve
