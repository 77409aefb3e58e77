#include "api/paging/event_reader.h"

#include "call/history_reads.h"
#include "call/shared_results.h"
#include "usage/analysis/data_view.h"

namespace slurmlens::api {
namespace {

// By how much the controller's clock, which dates events, may be ahead of this machine's.
constexpr int64_t kClockSlackSeconds = 300;
constexpr size_t kMaxBatchesKept = 8;

using BatchPtr = std::shared_ptr<const store::EventBatch>;
// By where they begin, and the last event then. Followers all stand at one place.
using Batches = SharedResults<std::pair<int64_t, int64_t>, absl::StatusOr<BatchPtr>>;

absl::Status CheckAccess(const Context& context, const EventFilter& filter) {
  if (!filter.wants_jobs()) return context.Check(context.visibility.nodes, "nodes");
  return context.SeesOwnJobsOnly() ? absl::OkStatus()
                                   : context.Check(context.visibility.jobs, "jobs");
}

store::EventSelection SelectionOf(const EventFilter& filter) {
  return {{filter.jobs.users, filter.jobs.uids},
          filter.kinds == 0 ? 0 : filter.kinds | BitOf(EventKind::kGap),
          filter.jobs.nodes};
}

bool Sees(const Context& context, const Event& event) {
  if (event.run) return context.SeesInHistory(*event.run);
  return event.node.empty() || IsOpen(context.visibility.nodes);
}

bool MaySeeLater(const Visibility& visibility, const Event& event) {
  const Access access = !event.run                   ? visibility.nodes
                        : event.run->from_accounting ? visibility.accounted_jobs
                                                     : visibility.looked_up_jobs;
  return access == Access::kAwaitsController || access == Access::kAwaitsSlurmdbd;
}

}  // namespace

absl::StatusOr<EventReader> EventReader::Open(const Context& context, EventFilter filter,
                                              const std::string& after, Start start) {
  RETURN_IF_ERROR(CheckAccess(context, filter));
  const History& history = context.history();
  if (!history.database) return Unavailable("the history is not open yet; see /v1/status");
  RETURN_IF_ERROR(CheckKeepsHistory(history, "events"));
  EventReader reader(std::move(filter));
  reader.database_ = history.database;
  reader.goes_back_ = start == Start::kNowGoingBack;
  const int64_t last = history.database->last_event();
  if (!after.empty()) {
    const absl::StatusOr<int64_t> position = history.database->cursors().PositionOf(after);
    if (!position.ok()) return Annotate("after", position.status());
    if (*position > last + (reader.goes_back_ ? 1 : 0)) {
      return absl::FailedPreconditionError(
          "after: the cursor is later than the database's last event, so an older copy of that has "
          "been restored; start again without it");
    }
    reader.position_ = *position;
  } else if (start == Start::kNowGoingBack) {
    reader.position_ = last + 1;
  } else if (const UnixTime since = reader.filter_.since; since != 0) {
    reader.position_ = std::clamp<int64_t>(store::PositionAt(since - kClockSlackSeconds), 0, last);
  } else if (start == Start::kNow) {
    reader.position_ = last;
  }
  reader.must_miss_none_ = !after.empty() || reader.position_ == last;
  return reader;
}

absl::StatusOr<BatchPtr> EventReader::NextBatch(const Context& context) const {
  store::EventSelection selection = SelectionOf(filter_);
  const bool is_shared = selection.users.empty() && !selection.is_rare();
  if (is_shared) selection = {};
  const auto read = [&](const Context& own) -> absl::StatusOr<BatchPtr> {
    const auto batch = std::make_shared<store::EventBatch>();
    RETURN_IF_ERROR(ReadHistory(own, [&](store::Connection& connection) {
      *batch = store::ReadEvents(connection, position_, selection);
    }));
    return batch;
  };
  if (!is_shared) return read(context);
  return usage::DataView(*context.data)
      .Memo<Batches>()
      .FindOrMake(context, {position_, context.history().database->last_event()}, kMaxBatchesKept,
                  read);
}

Outcome<> EventReader::Read(const Context& context, const Take& take) {
  RETURN_IF_ERROR(CheckAccess(context, filter_));
  const std::shared_ptr<store::Database>& database = context.history().database;
  if (!database || database != database_.lock()) {
    return absl::FailedPreconditionError(
        "the history has begun anew in another database, so events may have been missed");
  }
  awaits_rules_ = false;
  return goes_back_ ? ReadBack(context, take) : ReadOn(context, take);
}

bool EventReader::Pass(const Context& context, const Event& event, const Take& take) {
  if (filter_.Matches(context, event)) {
    const bool is_seen = Sees(context, event);
    awaits_rules_ = !is_seen && MaySeeLater(context.visibility, event);
    if (awaits_rules_ || (is_seen && !take(event))) return false;
  }
  position_ = event.position;
  return true;
}

Outcome<> EventReader::ReadBack(const Context& context, const Take& take) {
  const Tick deadline = std::chrono::steady_clock::now() + kMaxReadTime;
  const store::EventSelection selection = SelectionOf(filter_);
  while (position_ > store::PositionAt(filter_.since - kClockSlackSeconds)) {
    if (std::chrono::steady_clock::now() > deadline)
      return context.call_state().RetryBy(Tick::min());
    store::EventBatch batch;
    RETURN_IF_ERROR(ReadHistory(context, [&](store::Connection& connection) {
      batch = ReadEventsBefore(connection, position_, selection);
    }));
    for (const Event& event : batch.events) {
      if (!Pass(context, event, take)) return absl::OkStatus();
    }
    if (batch.is_last) break;
    position_ = batch.through;
  }
  return absl::OkStatus();
}

Outcome<> EventReader::ReadOn(const Context& context, const Take& take) {
  const Tick deadline = std::chrono::steady_clock::now() + kMaxReadTime;
  // Only a batch tells whether the position is too old.
  for (bool is_first = !std::exchange(has_read_, true);
       std::exchange(is_first, false) || position_ < context.history().database->last_event();) {
    if (std::chrono::steady_clock::now() > deadline)
      return context.call_state().RetryBy(Tick::min());
    ASSIGN_OR_RETURN(const BatchPtr batch, NextBatch(context));
    if (std::exchange(must_miss_none_, true) && position_ < batch->dropped) {
      return absl::FailedPreconditionError(fmt::format(
          "after: the cursor is too old: events are kept only from {}; start again without it",
          FormatUnixTime(context.history().events_since)));
    }
    position_ = std::max(position_, batch->dropped);
    for (const Event& event : batch->events) {
      if (!Pass(context, event, take)) return absl::OkStatus();
    }
    position_ = batch->through;
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::api
