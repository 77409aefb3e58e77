#pragma once

#include <functional>

#include "api/requests/event_filter.h"
#include "store/events.h"

namespace slurmlens::api {

// One caller's place in the log of events.
class EventReader {
 public:
  using Take = std::function<bool(const Event&)>;
  enum class Start : uint8_t { kOldest, kNow, kNowGoingBack };

  // Begins after a cursor; without one, at the filter's time; without either, at `start`. One that
  // goes back begins before a cursor or else now, and ends at the filter's time. Fails if
  // there are no events here, if the caller may not ask for them, and for a bad cursor.
  static absl::StatusOr<EventReader> Open(const Context& context, EventFilter filter,
                                          const std::string& after, Start start);

  // Gives `take` the next events that pass the filter and that the caller may see, until there are
  // none or it returns false. That event is then still to come. Returns NotYet if it has read for
  // long, and FAILED_PRECONDITION if events have been dropped before it came to them.
  Outcome<> Read(const Context& context, const Take& take);

  const EventFilter& filter() const { return filter_; }
  // Every event that it was to give up to here has been given.
  int64_t position() const { return position_; }
  // Whether Read stopped at an event that the caller may see once the rules of privacy are known.
  bool awaits_rules() const { return awaits_rules_; }

 private:
  explicit EventReader(EventFilter filter) : filter_(std::move(filter)) {}
  absl::StatusOr<std::shared_ptr<const store::EventBatch>> NextBatch(const Context& context) const;

  // False if it stops at this event, which is then still to come.
  bool Pass(const Context& context, const Event& event, const Take& take);
  Outcome<> ReadOn(const Context& context, const Take& take);
  Outcome<> ReadBack(const Context& context, const Take& take);

  EventFilter filter_;
  bool goes_back_ = false;
  std::weak_ptr<store::Database> database_;
  int64_t position_ = 0;
  bool must_miss_none_ = false;
  bool has_read_ = false;
  bool awaits_rules_ = false;
};

}  // namespace slurmlens::api
