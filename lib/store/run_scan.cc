// Only numbers and hex digits are put into the text of a statement.

#include "store/run_scan.h"

#include <fmt/ranges.h>

#include "store/run_counts.h"
#include "store/run_rows.h"

namespace slurmlens::store {
namespace {

// And those of the same second.
constexpr int kRunsInWindow = 4096;
// Up to so many, the index of users is quicker than that of times.
constexpr int kMaxUsersByIndex = 16;

int64_t NumberOf(Connection& connection, const std::string& sql) {
  SQLite::Statement statement(connection.sqlite(), sql);
  Rows rows(statement);
  return rows.Next() ? rows.Number(0) : 0;
}

// The time at which a window that ends at `end` begins. It is not before `first`.
int64_t StartOfWindow(Connection& connection, std::string_view index, int64_t first, int64_t end) {
  return std::max(
      first,
      NumberOf(connection, fmt::format("SELECT time FROM runs {} AND time >= {} AND time < {} "
                                       "ORDER BY time DESC LIMIT 1 OFFSET {}",
                                       index, first, end, kRunsInWindow)));
}

std::string WhoMaySee(Connection& connection, const RunSelection& selection, bool& only_owner) {
  int shown = 0;
  for (int origin = 0; origin <= (kFromAccounting | kFromPublicFile); ++origin) {
    JobRun probe;
    probe.from_accounting = (origin & kFromAccounting) != 0;
    probe.is_public = (origin & kFromPublicFile) != 0;
    if (selection.shows_others(probe)) shown |= 1 << origin;
  }
  only_owner = shown == 0;
  if (shown == 15) return "";
  const std::string own = selection.owner ? IdsOfUsers(connection, {{}, {*selection.owner}}) : "";
  return fmt::format(" AND ({} >> origin & 1 OR +user IN ({}))", shown, own);
}

}  // namespace

std::string IdsOfUsers(Connection& connection, const UserSelection& users) {
  std::set<int64_t> ids;
  const auto add = [&](Rows rows) {
    while (rows.Next()) ids.insert(rows.Number(0));
  };
  for (const std::string& name : users.names)
    add(connection.Query("SELECT id FROM users WHERE name = ?", name));
  for (const uint32_t uid : users.uids)
    add(connection.Query("SELECT id FROM users WHERE uid = ?", uid));
  return fmt::format("{}", fmt::join(ids, ","));
}

RunWindow::RunWindow(Connection& connection, const RunSelection& selection,
                     std::optional<int64_t> before, size_t only_counted)
    : connection_(connection) {
  bool only_owner = false;
  std::string conditions = WhoMaySee(connection, selection, only_owner);
  const bool counts_hours = only_counted > 0 && conditions.empty() && selection.users.empty() &&
                            selection.texts.empty() && !selection.running_at;
  if (selection.kind == RunSelection::kStarted) conditions += " AND start != 0";
  if (selection.kind == RunSelection::kEndsOfJobs)
    conditions += fmt::format(" AND stage = {}", static_cast<int>(RunStage::kEnded));
  if (selection.phases != 0) conditions += fmt::format(" AND {} >> phase & 1", selection.phases);
  for (const auto& texts : selection.texts) conditions += " AND " + RecordMayHave(texts);

  int64_t first = selection.time.from;
  int64_t end = std::min(selection.time.to, kStillWaiting);
  if (const std::optional<UnixTime> at = selection.running_at) {
    // A run of less than a second counts in the second that it had.
    conditions += fmt::format(" AND start <= {0} AND (time > {0} OR time = start)", *at);
    first = std::max<int64_t>(first, *at);
    end = std::min(end, *at + connection.Number("SELECT longest_run FROM state").value_or(0) + 1);
  }

  std::string index = "INDEXED BY runs_by_time WHERE 1";
  if (!selection.users.empty() || only_owner) {
    UserSelection owner;
    if (selection.owner) owner.uids.insert(*selection.owner);
    const std::string ids =
        IdsOfUsers(connection, selection.users.empty() ? owner : selection.users);
    if (ids.empty()) return;
    if (std::ranges::count(ids, ',') < kMaxUsersByIndex) {
      index = fmt::format("INDEXED BY runs_by_user WHERE user IN ({})", ids);
    } else {
      conditions += fmt::format(" AND user IN ({})", ids);
    }
    if (!selection.numbers.empty()) conditions += fmt::format(" AND +user IN ({})", ids);
  }

  if (!selection.numbers.empty()) {
    rows_ = fmt::format(
        "FROM runs NOT INDEXED WHERE id IN (SELECT id FROM runs WHERE raw_id IN ({0}) UNION "
        "SELECT id FROM runs WHERE leader != 0 AND leader IN ({0})) "
        "AND (time >= {1} AND time < {2} OR {3} AND time = {4}){5}",
        fmt::join(selection.numbers, ","), first, end, int{selection.with_running}, kStillRunning,
        conditions);
    return;
  }
  if (selection.with_running && before.value_or(INT64_MAX) > kStillRunning) {
    from_ = kStillRunning;
    end = from_ + 1;
    is_last_ = false;
  } else {
    end = std::min(end, before.value_or(end));
    if (counts_hours && end == StartOfHour(end)) {
      const CountedHours hours = CountHours(connection, conditions, first, end, only_counted);
      if (hours.from < end) count_ = hours.runs;
      from_ = hours.from;
    }
    // The next window can count hours only if this one ends where one does.
    if (!count_)
      from_ = StartOfWindow(connection, index,
                            counts_hours ? std::max(first, StartOfHour(end - 1)) : first, end);
    is_last_ = from_ <= first;
  }
  rows_ = fmt::format("FROM runs {} AND time >= {} AND time < {}{}", index, from_, end, conditions);
}

size_t RunWindow::Count() const {
  if (count_) return *count_;
  return rows_.empty() ? 0 : NumberOf(connection_, "SELECT count(*) " + rows_);
}

void RunWindow::Visit(bool in_order, const std::function<bool(const JobRun&)>& visit) const {
  if (rows_.empty()) return;
  SQLite::Statement statement(
      connection_.sqlite(),
      fmt::format("SELECT {} {}{}", kRunColumns, rows_,
                  in_order ? " ORDER BY time DESC, iif(leader, leader, raw_id) DESC, "
                             "task & 0xffffffff DESC, +id DESC"
                           : ""));
  CompactArena arena;
  for (Rows rows(statement); rows.Next();) {
    if (arena.bytes() > kMiB) arena = CompactArena();
    if (!visit(ReadRun(rows, arena))) return;
  }
}

}  // namespace slurmlens::store
