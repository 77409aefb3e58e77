#include "store/events.h"

#include "store/run_rows.h"

namespace slurmlens::store {
namespace {

constexpr size_t kEventsInBatch = 1000;
// Passing over another user's event costs a twentieth of reading it.
constexpr size_t kEventsInFilteredBatch = 20 * kEventsInBatch;
constexpr uint32_t kUsualKinds =
    BitOf(EventKind::kJobSubmitted) | BitOf(EventKind::kJobStarted) | BitOf(EventKind::kJobEnded);
static_assert(kUsualKinds == (1 << 0 | 1 << 1 | 1 << 3), "the index rare_events leaves out these");

int64_t TimeOf(int64_t position) { return position / PositionAt(1); }

// It goes through the last event.
EventBatch EmptyBatch(Connection& connection) {
  Rows state = connection.Query("SELECT dropped_event, last_event FROM state");
  if (!state.Next()) ThrowDamaged("it has lost its state");
  return {.dropped = state.Number(0), .through = state.Number(1)};
}

// From FROM to the first condition.
std::string RowsOf(const EventSelection& selection, std::string_view join = "") {
  if (!selection.is_rare()) return fmt::format("FROM events {} WHERE 1", join);
  return fmt::format("FROM events INDEXED BY rare_events {} WHERE kind NOT IN (0, 1, 3)", join);
}

// Of those between two positions, the one that is so many into `order`.
std::optional<int64_t> EndOfBatch(Connection& connection, const EventSelection& selection,
                                  int64_t after, int64_t before, std::string_view order,
                                  size_t events) {
  return connection.Number(fmt::format("SELECT position {} AND position > ? AND position < ? ORDER "
                                       "BY position {} LIMIT 1 OFFSET ?",
                                       RowsOf(selection), order),
                           after, before, events);
}

std::string ConditionsOf(Connection& connection, const EventSelection& selection) {
  const std::string of_users =
      selection.users.empty()
          ? "1"
          : fmt::format("events.user IN ({})", IdsOfUsers(connection, selection.users));
  return fmt::format("(1 << kind) & {} AND (run = 0 OR {} AND {})",
                     selection.kinds == 0 ? UINT32_MAX : selection.kinds, of_users,
                     RecordMayHave(selection.nodes));
}

// Adds those between two positions. A batch that is full ends early.
void AddEvents(Connection& connection, const EventSelection& selection, int64_t after,
               int64_t before, std::string_view order, EventBatch& batch) {
  SQLite::Statement statement(
      connection.sqlite(),
      fmt::format("SELECT position, delay, kind, run, node, detail, {} {} "
                  "AND position > {} AND position < {} AND {} ORDER BY position {}",
                  kRunColumns, RowsOf(selection, "LEFT JOIN runs ON runs.id = run"), after, before,
                  ConditionsOf(connection, selection), order));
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

bool EventSelection::is_rare() const { return kinds != 0 && (kinds & kUsualKinds) == 0; }

EventBatch ReadEvents(Connection& connection, int64_t after, const EventSelection& selection) {
  EventBatch batch = EmptyBatch(connection);
  after = std::max(after, batch.dropped);
  const auto end = EndOfBatch(connection, selection, after, INT64_MAX, "ASC",
                              selection.users.empty() ? kEventsInBatch : kEventsInFilteredBatch);
  batch.through = end.value_or(batch.through);
  batch.is_last = !end;
  AddEvents(connection, selection, after, batch.through + 1, "ASC", batch);
  return batch;
}

EventBatch ReadEventsBefore(Connection& connection, int64_t before,
                            const EventSelection& selection) {
  EventBatch batch = EmptyBatch(connection);
  const auto end =
      EndOfBatch(connection, selection, batch.dropped, before, "DESC", kEventsInFilteredBatch);
  batch.through = end.value_or(batch.dropped + 1);
  batch.is_last = !end;
  AddEvents(connection, selection, batch.through - 1, before, "DESC", batch);
  return batch;
}

}  // namespace slurmlens::store
