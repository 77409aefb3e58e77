#include "store/capacity.h"

#include <numeric>
#include <vector>

#include <fmt/core.h>

#include "store/connection.h"

namespace slurmlens::store {
namespace {

// Readings that are closer than this share a row.
constexpr int64_t kLeastSecondsOfRow = 10;
// A row that is so far ahead was written by a wrong clock.
constexpr int64_t kMaxSecondsAhead = 3600;

struct CapacityRow {
  int64_t time;
  int64_t gpus;
  GpusByState seconds;
};

std::vector<CapacityRow> ReadRows(Connection& connection, std::string_view rest, int64_t time) {
  std::vector<CapacityRow> found;
  for (Rows rows = connection.Query(fmt::format("SELECT * FROM capacity {}", rest), time);
       rows.Next();) {
    CapacityRow& row = found.emplace_back(CapacityRow{rows.Number(0), rows.Number(1), {}});
    for (int i = 0; i < std::ssize(row.seconds); ++i) row.seconds[i] = rows.Number(2 + i);
  }
  return found;
}

std::vector<CapacityRow> LastTwoBy(Connection& connection, int64_t time) {
  return ReadRows(connection, "WHERE time <= ? ORDER BY time DESC LIMIT 2", time);
}

CapacityRow Advanced(CapacityRow row, int64_t time, const GpusByState& gpus) {
  for (size_t i = 0; i < gpus.size(); ++i) row.seconds[i] += gpus[i] * (time - row.time);
  return {time, AsUnobserved(gpus)[kUnobserved], row.seconds};
}

CapacityRow NextRow(const CapacityRow& last, int64_t time, const GpusByState& gpus,
                    uint32_t max_gap) {
  return Advanced(last, time, time - last.time > max_gap ? AsUnobserved(gpus) : gpus);
}

// Between two rows, the GPUs were in the same states throughout.
GpuSecondsByState SecondsUntil(Connection& connection, int64_t time, int64_t end,
                               const GpusByState& latest, uint32_t max_gap) {
  const std::vector<CapacityRow> before = LastTwoBy(connection, time);
  const std::vector<CapacityRow> after =
      ReadRows(connection, "WHERE time > ? ORDER BY time LIMIT 1", time);
  const CapacityRow first = after.empty() ? Advanced({}, 0, latest) : after[0];
  const CapacityRow from =
      before.empty() ? Advanced(first, time, AsUnobserved({first.gpus})) : before[0];
  const CapacityRow to = after.empty() ? NextRow(from, end, latest, max_gap) : after[0];
  const double share = static_cast<double>(time - from.time) /
                       static_cast<double>(std::max<int64_t>(to.time - from.time, 1));
  GpuSecondsByState seconds{};
  for (size_t i = 0; i < seconds.size(); ++i) {
    seconds[i] = static_cast<double>(from.seconds[i]) +
                 share * static_cast<double>(to.seconds[i] - from.seconds[i]);
  }
  return seconds;
}

}  // namespace

GpusByState AsUnobserved(const GpusByState& gpus) {
  GpusByState unobserved{};
  unobserved[kUnobserved] = std::accumulate(gpus.begin(), gpus.end(), int64_t{0});
  return unobserved;
}

void AddCapacity(Connection& connection, UnixTime now, const GpusByState& gpus, uint32_t max_gap) {
  const std::vector<CapacityRow> last = LastTwoBy(connection, now + kMaxSecondsAhead);
  if (last.empty() ? connection.Number("SELECT 1 FROM capacity").has_value() : last[0].time >= now)
    return;
  const CapacityRow row =
      NextRow(last.empty() ? CapacityRow{now, 0, {}} : last[0], now, gpus, max_gap);
  const bool extends_last =
      last.size() == 2 && (now - last[1].time <= kLeastSecondsOfRow ||
                           Advanced(last[1], now, gpus).seconds == row.seconds);
  connection.Execute("DELETE FROM capacity WHERE time >= ?", extends_last ? last[0].time : now);
  std::apply(
      [&](auto... seconds) {
        connection.Execute("INSERT INTO capacity VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row.time,
                           row.gpus, seconds...);
      },
      row.seconds);
}

void DropCapacity(Connection& connection, UnixTime before) {
  connection.Execute(
      "DELETE FROM capacity WHERE time < (SELECT max(time) FROM capacity WHERE time <= ?)", before);
}

GpuSecondsByState ReadCapacity(Connection& connection, TimeRange period, const GpusByState& latest,
                               uint32_t max_gap) {
  GpuSecondsByState seconds = SecondsUntil(connection, period.to, period.to, latest, max_gap);
  const GpuSecondsByState before =
      SecondsUntil(connection, period.from, period.to, latest, max_gap);
  for (size_t i = 0; i < seconds.size(); ++i) seconds[i] = std::max(seconds[i] - before[i], 0.0);
  return seconds;
}

}  // namespace slurmlens::store
