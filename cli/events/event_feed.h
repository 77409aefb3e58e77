#pragma once

#include <functional>
#include <set>

#include "rpc/client.h"

namespace slurmlens::cli {

// Takes events from the daemon in their order, each once.
class EventFeed {
 public:
  // A failure of either ends the feed.
  struct Handlers {
    std::function<absl::Status(const v1::Event&)> event;
    // All has been handled up to this cursor.
    std::function<absl::Status(const std::string&)> cursor;
  };

  EventFeed(Client& client, v1::ListEventsRequest request, Handlers handlers)
      : client_(client), request_(std::move(request)), handlers_(std::move(handlers)) {}

  // Passes over the events that there are, without reading them.
  absl::Status SkipToNow();
  // Passes over all but the last `count`.
  absl::Status SkipToLast(uint32_t count);
  // Handles the events that there are.
  absl::Status CatchUp();
  // Handles new ones until something fails for good. It waits for a daemon that is away.
  absl::Status Follow();

 private:
  absl::Status Handle(const v1::Event& event);
  absl::Status MoveTo(const std::string& cursor);
  absl::Status Stream();
  void WarnOnce(const std::string& notice);

  Client& client_;
  v1::ListEventsRequest request_;
  const Handlers handlers_;
  std::set<std::string> said_;
};

}  // namespace slurmlens::cli
