#include "store/run_counts.h"

#include <fmt/core.h>

#include "store/connection.h"

namespace slurmlens::store {
namespace {

// The row of `run_counts` in which a run counts.
struct CountKey {
  bool operator==(const CountKey&) const = default;

  int64_t hour;
  int stage;
  int phase;
  bool has_start;
};

std::optional<CountKey> CountKeyOf(const JobRun* run) {
  if (run == nullptr || run->time >= kStillWaiting) return std::nullopt;
  return CountKey{StartOfHour(run->time), static_cast<int>(run->stage),
                  static_cast<int>(run->phase), run->start_time.value_or(0) != 0};
}

void AddToCount(Connection& connection, const CountKey& key, int runs) {
  connection.Execute(
      "INSERT INTO run_counts VALUES (?, ?, ?, ?, ?) "
      "ON CONFLICT (hour, stage, phase, start) DO UPDATE SET runs = runs + excluded.runs",
      key.hour, key.stage, key.phase, key.has_start, runs);
  if (runs < 0) connection.Execute("DELETE FROM run_counts WHERE hour = ? AND runs = 0", key.hour);
}

}  // namespace

void UpdateCounts(Connection& connection, const JobRun* stored, const JobRun* saved) {
  const std::optional<CountKey> before = CountKeyOf(stored);
  const std::optional<CountKey> after = CountKeyOf(saved);
  if (before == after) return;
  if (after) AddToCount(connection, *after, 1);
  if (before) AddToCount(connection, *before, -1);
}

CountedHours CountHours(Connection& connection, std::string_view conditions, int64_t first,
                        int64_t end, size_t most) {
  CountedHours counted{.from = std::min(StartOfHour(first + 3599), end)};
  SQLite::Statement statement(
      connection.sqlite(),
      fmt::format("SELECT hour, sum(runs) FROM run_counts WHERE hour >= {} AND hour < {}{} "
                  "GROUP BY hour ORDER BY hour DESC",
                  counted.from, end, conditions));
  for (Rows hours(statement); hours.Next(); counted.runs += hours.Number(1)) {
    if (counted.runs + hours.Number(1) > most) return {hours.Number(0) + 3600, counted.runs};
  }
  return counted;
}

}  // namespace slurmlens::store
