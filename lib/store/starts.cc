#include "store/starts.h"

#include "store/connection.h"

namespace slurmlens::store {
namespace {

constexpr int64_t kAbsent = -1;
constexpr std::string_view kForecastColumns =
    "seen, planned, gpus, cpus, time_limit, likely, latest, samples, from_history, slurm_wait, "
    "uid, "
    "is_public";
constexpr int kFirstFurtherColumn = 12;

int64_t Stored(std::optional<uint32_t> value) { return value ? int64_t{*value} : kAbsent; }

Forecast ForecastOf(const Rows& rows) {
  const auto number = [&](int column) { return static_cast<uint32_t>(rows.Number(column)); };
  const auto if_present = [&](int column) {
    return rows.Number(column) == kAbsent ? std::nullopt : std::optional(number(column));
  };
  return {.seen = number(0),
          .plan = {number(1), number(2), number(3), number(4)},
          .estimate = {number(5), number(6), number(7), number(8) != 0},
          .slurm_wait = if_present(9),
          .uid = if_present(10),
          .is_public = number(11) != 0};
}

}  // namespace

OpenForecasts ReadOpenForecasts(Connection& connection) {
  OpenForecasts forecasts;
  for (Rows rows = connection.Query(
           fmt::format("SELECT {}, partition, job, submit_time FROM starts WHERE started = 0",
                       kForecastColumns));
       rows.Next();) {
    const absl::StatusOr<JobId> job = ParseJobId(rows.Bytes(kFirstFurtherColumn + 1));
    if (!job.ok()) ThrowDamaged("a forecast has no job");
    forecasts[{*job, static_cast<UnixTime>(rows.Number(kFirstFurtherColumn + 2))}] = {
        ForecastOf(rows), std::string(rows.Bytes(kFirstFurtherColumn))};
  }
  return forecasts;
}

void SaveForecast(Connection& connection, const WaitKey& key, const OpenForecast& forecast) {
  const PlannedWait& plan = forecast.plan;
  const WaitEstimate& estimate = forecast.estimate;
  connection.Execute(fmt::format("REPLACE INTO starts ({}, partition, job, submit_time, started) "
                                 "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                                 kForecastColumns),
                     forecast.seen, plan.seconds, plan.gpus, plan.cpus, plan.time_limit,
                     estimate.likely, estimate.latest, estimate.samples, estimate.is_from_history,
                     Stored(forecast.slurm_wait), Stored(forecast.uid), forecast.is_public,
                     forecast.partition, ToString(key.job), key.submit_time);
}

void DropForecast(Connection& connection, const WaitKey& key) {
  connection.Execute("DELETE FROM starts WHERE job = ? AND submit_time = ?", ToString(key.job),
                     key.submit_time);
}

void SaveStart(Connection& connection, const WaitKey& key, UnixTime started) {
  connection.Execute("UPDATE starts SET started = ? WHERE job = ? AND submit_time = ?", started,
                     ToString(key.job), key.submit_time);
}

void DropStarts(Connection& connection, std::string_view partition, UnixTime before) {
  connection.Execute("DELETE FROM starts WHERE partition = ? AND started > 0 AND started < ?",
                     partition, before);
}

Misjudgements ReadMisjudgements(Connection& connection) {
  Misjudgements all;
  for (Rows rows =
           connection.Query("SELECT answer, reason, jobs, last_job, last_time FROM misjudgements");
       rows.Next();) {
    if (static_cast<uint64_t>(rows.Number(0)) >= kWrongAnswerNames.size())
      ThrowDamaged("a misjudgement has no answer");
    all[{static_cast<WrongAnswer>(rows.Number(0)), std::string(rows.Bytes(1))}] = {
        static_cast<uint64_t>(rows.Number(2)), std::string(rows.Bytes(3)),
        static_cast<UnixTime>(rows.Number(4))};
  }
  return all;
}

void SaveMisjudgements(Connection& connection, const Misjudgements& all) {
  for (const auto& [kind, count] : all) {
    connection.Execute("REPLACE INTO misjudgements VALUES (?, ?, ?, ?, ?)",
                       static_cast<int>(kind.first), kind.second, static_cast<int64_t>(count.jobs),
                       count.last_job, count.last_time);
  }
}

StartHistory ReadStartHistory(Connection& connection) {
  std::map<std::string, std::vector<PastStart>> starts;
  for (Rows rows = connection.Query(
           fmt::format("SELECT {}, partition, started - seen FROM starts WHERE started > 0 "
                       "ORDER BY partition, started",
                       kForecastColumns));
       rows.Next();) {
    starts[std::string(rows.Bytes(kFirstFurtherColumn))].push_back(
        {ForecastOf(rows), static_cast<uint32_t>(rows.Number(kFirstFurtherColumn + 1))});
  }
  StartHistory history{.misjudgements = ReadMisjudgements(connection)};
  for (auto& [partition, own] : starts)
    history.by_partition[partition] = std::make_shared<StartTable>(std::move(own));
  return history;
}

}  // namespace slurmlens::store
