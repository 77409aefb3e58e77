#include "store/run_counts.h"

#include <fmt/core.h>

#include "store/connection.h"

namespace slurmlens::store {
namespace {

void AddToCount(Connection& connection, const JobRun* run, int runs) {
  if (run == nullptr || run->time >= kStillWaiting) return;
  const int64_t hour = StartOfHour(run->time);
  connection.Execute(
      "INSERT INTO run_counts VALUES (?, ?, ?, ?, ?) "
      "ON CONFLICT (hour, stage, phase, start) DO UPDATE SET runs = runs + excluded.runs",
      hour, static_cast<int>(run->stage), static_cast<int>(run->phase),
      run->start_time.value_or(0) != 0, runs);
  if (runs < 0) connection.Execute("DELETE FROM run_counts WHERE hour = ? AND runs = 0", hour);
}

}  // namespace

void UpdateCounts(Connection& connection, const JobRun* stored, const JobRun* saved) {
  AddToCount(connection, saved, 1);
  AddToCount(connection, stored, -1);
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
