#pragma once

// Forecasts of starts, and the fit's misjudgements. Each function runs within Database::Read or
// Write.

#include <compare>

#include "model/jobs/job_id.h"
#include "model/starts/start_history.h"

namespace slurmlens::store {

class Connection;

// One wait of a job: a requeue moves its submit time on.
struct WaitKey {
  auto operator<=>(const WaitKey&) const = default;

  JobId job;
  UnixTime submit_time = 0;
};

struct OpenForecast : Forecast {
  std::string partition;
};
using OpenForecasts = std::map<WaitKey, OpenForecast>;

// Those of jobs that have not been seen to start.
OpenForecasts ReadOpenForecasts(Connection& connection);
void SaveForecast(Connection& connection, const WaitKey& key, const OpenForecast& forecast);
void DropForecast(Connection& connection, const WaitKey& key);
void SaveStart(Connection& connection, const WaitKey& key, UnixTime started);
void DropStarts(Connection& connection, std::string_view partition, UnixTime before);

Misjudgements ReadMisjudgements(Connection& connection);
void SaveMisjudgements(Connection& connection, const Misjudgements& all);

StartHistory ReadStartHistory(Connection& connection);

}  // namespace slurmlens::store
