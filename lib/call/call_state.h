#pragma once

#include <algorithm>
#include <any>
#include <functional>

#include "base/outcome.h"
#include "base/units.h"

namespace google::protobuf {
class Message;
}

namespace slurmlens {

// The life of one call. A method that cannot answer yet returns NotYet, and is run again from its
// start after each new snapshot or lookup. So a waiting call holds no thread.
struct CallState {
  // Asks to be run again by `retry`, if nothing happens before.
  NotYet RetryBy(Tick retry) {
    retry_at = std::min(retry_at, retry);
    return {};
  }

  Tick began;
  Moment now;
  Tick deadline = Tick::max();  // The caller's own, less the time that a reply takes to arrive.
  Tick retry_at = Tick::max();
  std::function<bool()> is_abandoned = [] { return false; };  // Whether the caller has gone.
  std::any memory;                                            // What the method keeps between runs.
  size_t memory_bytes = 0;  // About how large that is. It counts against the caller's share.
  // Of a stream: sends a message, or returns false if the reader is too far behind. The
  // method is then run again once the reader has caught up.
  std::function<bool(const google::protobuf::Message&)> send;
};

}  // namespace slurmlens
