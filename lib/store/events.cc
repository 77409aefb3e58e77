#include "store/events.h"

#include "store/run_rows.h"

namespace slurmlens::store {
namespace {

constexpr size_t kEventsInBatch = 1000;
// Passing over another user's event costs a twentieth of reading it.
constexpr size_t kEventsInFilteredBatch = 20 * kEventsInBatch;

int64_t TimeOf(int64_t position) { return position / PositionAt(1); }

// It goes through the last event.
EventBatch EmptyBatch(Connection& connection) {
  Rows state = connection.Query("SELECT dropped_event, last_event FROM state");
  if (!state.Next()) ThrowDamaged("it has lost its state");
  return {.dropped = state.Number(0), .through = state.Number(1)};
}

std::string OfUsers(Connection& connection, const UserSelection& users) {
  if (users.empty()) return "";
  return fmt::format(" AND (run = 0 OR events.user IN ({}))", IdsOfUsers(connection, users));
}

// `selection` follows WHERE. A batch that is full ends early.
void AddEvents(Connection& connection, const std::string& selection, EventBatch& batch) {
  SQLite::Statement statement(
      connection.sqlite(),
      fmt::format("SELECT position, delay, kind, run, node, detail, {} FROM events "
                  "LEFT JOIN runs ON runs.id = run WHERE {}",
                  kRunColumns, selection));
  for (Rows rows(statement); rows.Next();) {
    if (batch.events.size() > kEventsInBatch) {
      batch.through = batch.events.back().position;
      batch.is_last = false;
      break;
    }
    if (static_cast<uint64_t>(rows.Number(2)) >= std::size(kEventKindNames))
      ThrowDamaged("an event cannot be read");
    Event& event = batch.events.emplace_back(
        Event{.position = rows.Number(0),
              .time = static_cast<UnixTime>(TimeOf(rows.Number(0)) - rows.Number(1)),
              .kind = static_cast<EventKind>(rows.Number(2)),
              .node = std::string(rows.Bytes(4)),
              .detail = std::string(rows.Bytes(5))});
    if (rows.Number(3) != 0) event.run = ReadRun(rows, batch.arena, 6);
  }
}

}  // namespace

void AppendEvents(Connection& connection, UnixTime now, std::span<const NewEvent> events) {
  if (events.empty()) return;
  int64_t position =
      std::max(connection.Number("SELECT last_event FROM state").value_or(0), PositionAt(now));
  for (const NewEvent& event : events) {
    ++position;
    connection.Execute("UPDATE runs SET last_event = ? WHERE id = ?", position, event.run);
    connection.Execute(
        "INSERT INTO events VALUES "
        "(?1, ?2, ?3, ?4, ifnull((SELECT user FROM runs WHERE id = ?4), 0), ?5, ?6)",
        position, TimeOf(position) - event.time, static_cast<int>(event.kind), event.run,
        event.node, event.detail);
  }
  connection.Execute("UPDATE state SET last_event = ?", position);
}

void DropEvents(Connection& connection, int64_t position) {
  connection.Execute(
      "UPDATE state SET dropped_event = last FROM "
      "(SELECT max(position) AS last FROM events WHERE position <= ?) WHERE last > dropped_event",
      position);
  // A large number goes over several changes. Readers already take them for gone.
  connection.Execute(
      "DELETE FROM events WHERE position IN (SELECT position FROM events "
      "WHERE position <= (SELECT dropped_event FROM state) ORDER BY position LIMIT 100000)");
}

EventBatch ReadEvents(Connection& connection, int64_t after, const UserSelection& users) {
  EventBatch batch = EmptyBatch(connection);
  after = std::max(after, batch.dropped);
  if (const auto end = connection.Number(
          "SELECT position FROM events WHERE position > ? ORDER BY position LIMIT 1 OFFSET ?",
          after, users.empty() ? kEventsInBatch : kEventsInFilteredBatch)) {
    batch.through = *end;
    batch.is_last = false;
  }
  AddEvents(connection,
            fmt::format("position > {} AND position <= {}{} ORDER BY position", after,
                        batch.through, OfUsers(connection, users)),
            batch);
  return batch;
}

EventBatch ReadEventsBefore(Connection& connection, int64_t before,
                            const EventSelection& selection) {
  EventBatch batch = EmptyBatch(connection);
  const auto end = connection.Number(
      "SELECT position FROM events WHERE position < ? AND position > ? "
      "ORDER BY position DESC LIMIT 1 OFFSET ?",
      before, batch.dropped, kEventsInFilteredBatch);
  batch.through = end.value_or(batch.dropped + 1);
  batch.is_last = !end;
  AddEvents(connection,
            fmt::format("position < {} AND position >= {} AND (1 << kind) & {}{} "
                        "AND (run = 0 OR {}) ORDER BY position DESC",
                        before, batch.through, selection.kinds == 0 ? UINT32_MAX : selection.kinds,
                        OfUsers(connection, selection.users), RecordMayHave(selection.nodes)),
            batch);
  return batch;
}

}  // namespace slurmlens::store
