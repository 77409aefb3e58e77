#pragma once

// The log of events. Each function runs within Database::Read or Write.

#include <span>
#include <string>
#include <vector>

#include "model/event.h"
#include "store/run_scan.h"

namespace slurmlens::store {

// No event that was recorded at `time` or later has a lower position. Positions follow the clock,
// so a database that is restored from a backup does not give out any of them again.
inline int64_t PositionAt(int64_t time) { return time << 12; }

// An Event before it has a position.
struct NewEvent {
  UnixTime time = 0;
  EventKind kind = EventKind::kGap;
  int64_t run = 0;  // Its row.
  std::string node;
  std::string detail;
};

void AppendEvents(Connection& connection, UnixTime now, std::span<const NewEvent> events);

// Drops those up to `position`, and those that DropRun has given up.
void DropEvents(Connection& connection, int64_t position);

struct EventBatch {
  int64_t dropped = 0;  // The position of the last event that is no longer kept.
  int64_t through = 0;  // The next batch begins after this.
  bool is_last = true;
  std::vector<Event> events;
  CompactArena arena;
};

// Lets the database pass over events that a reader does not want. It may give some of those too.
struct EventSelection {
  // Whether it wants none of the three kinds that every job has. An index has the others.
  bool is_rare() const;

  UserSelection users;
  uint32_t kinds = 0;  // The BitOf each. 0 is all.
  std::set<std::string, std::less<>> nodes;
};

// The next few after a position.
EventBatch ReadEvents(Connection& connection, int64_t after, const EventSelection& selection = {});

// The last few before a position, the latest first. The next batch is before `through`.
EventBatch ReadEventsBefore(Connection& connection, int64_t before,
                            const EventSelection& selection);

}  // namespace slurmlens::store
