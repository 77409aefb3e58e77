#include "events/event_feed.h"

#include <thread>

#include "display/words.h"
#include "rpc/streams.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr Duration kReconnectPause = std::chrono::milliseconds(500);
// A list then renews the cursor, so that a reader whose events are rare does not fall too far back.
constexpr Duration kStreamTime = std::chrono::minutes(10);

}  // namespace

void EventFeed::WarnOnce(const std::string& notice) {
  if (said_.insert(notice).second) Warn({notice});
}

absl::Status EventFeed::MoveTo(const std::string& cursor) {
  request_.set_after(cursor);
  return handlers_.cursor(cursor);
}

absl::Status EventFeed::Handle(const v1::Event& event) {
  RETURN_IF_ERROR(handlers_.event(event));
  return MoveTo(event.cursor());
}

absl::Status EventFeed::SkipToNow() {
  v1::ListEventsRequest request = request_;
  request.mutable_since()->set_seconds(UINT32_MAX);
  ASSIGN_OR_RETURN(const auto reply, client_.Call<v1::ListEventsResponse>(request));
  return MoveTo(reply.cursor());
}

absl::Status EventFeed::SkipToLast(uint32_t count) {
  v1::ListEventsRequest request = request_;
  request.set_newest_first(true);
  request.set_fields("cursor");
  for (uint64_t left = uint64_t{count} + 1;;) {
    request.set_page_size(std::min<uint64_t>(left, UINT32_MAX));
    ASSIGN_OR_RETURN(const auto reply, client_.Call<v1::ListEventsResponse>(request));
    if ((left -= reply.events_size()) == 0) return MoveTo(reply.cursor());
    if (!reply.has_more()) return absl::OkStatus();
    request.set_after(reply.cursor());
  }
}

absl::Status EventFeed::CatchUp() {
  for (bool has_more = true; has_more;) {
    ASSIGN_OR_RETURN(const auto reply, client_.Call<v1::ListEventsResponse>(request_));
    if (request_.after().empty() && request_.has_since() &&
        request_.since().seconds() < reply.covered_since().seconds())
      client_.Note("events are kept only from " + LocalTime(reply.covered_since()));
    for (const std::string& notice : client_.TakeNotices()) WarnOnce(notice);
    for (const v1::Event& event : reply.events()) RETURN_IF_ERROR(Handle(event));
    RETURN_IF_ERROR(MoveTo(reply.cursor()));
    has_more = reply.has_more();
  }
  return absl::OkStatus();
}

absl::Status EventFeed::Stream() {
  // The two requests number their fields alike.
  v1::WatchEventsRequest request;
  std::ignore = request.ParseFromString(request_.SerializeAsString());
  absl::Status status;
  Streams streams(client_);
  streams.Start<v1::WatchEventsResponse>(
      request, kStreamTime + Client::kDefaultTimeout,
      [&](v1::WatchEventsResponse& reply) { status = Handle(reply.event()); },
      [&](const absl::Status& ended) {
        if (!absl::IsDeadlineExceeded(ended)) status = ended;
      });
  const Tick end = std::chrono::steady_clock::now() + kStreamTime;
  while (status.ok() && !streams.empty() && std::chrono::steady_clock::now() < end)
    streams.HandleNext(end);
  return status;
}

absl::Status EventFeed::Follow() {
  for (;;) {
    absl::Status status = Stream();
    if (status.ok()) status = CatchUp();
    while (IsTransient(status)) {
      WarnOnce(IsUnreachable(status) ? "the daemon is away; waiting for it to return"
                                     : MessageOf(status));
      std::this_thread::sleep_for(kReconnectPause);
      status = CatchUp();
    }
    RETURN_IF_ERROR(status);
  }
}

}  // namespace slurmlens::cli
