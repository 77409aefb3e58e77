#include "store/schema.h"

#include <SQLiteCpp/Transaction.h>

namespace slurmlens::store {
namespace {

constexpr int kApplicationId = 0x534c4e53;  // "SLNS"

// Migration N leads to version N. A released one never changes, and tests/released keeps a file of
// each version.
constexpr const char* kMigrations[] = {
    R"(
    CREATE TABLE state (
      cluster TEXT NOT NULL,
      cursor_key BLOB NOT NULL,
      last_event INTEGER NOT NULL,
      dropped_event INTEGER NOT NULL,  -- The last one that is no longer kept.
      ended_jobs INTEGER NOT NULL,     -- How many runs have the stage of a job's end.
      longest_run INTEGER NOT NULL);   -- In seconds.
    INSERT INTO state VALUES ('', randomblob(16), 0, 0, 0, 0);

    CREATE TABLE coverage (record BLOB NOT NULL);
    INSERT INTO coverage VALUES (x'');

    CREATE TABLE users (
      id INTEGER PRIMARY KEY, name TEXT NOT NULL, uid INTEGER NOT NULL, UNIQUE (name, uid));

    CREATE TABLE runs (
      id INTEGER PRIMARY KEY,
      time INTEGER NOT NULL,
      start INTEGER NOT NULL,  -- 0 if it has none.
      stage INTEGER NOT NULL,
      phase INTEGER NOT NULL,
      origin INTEGER NOT NULL,
      user INTEGER NOT NULL,
      raw_id INTEGER NOT NULL,
      leader INTEGER NOT NULL,  -- The id of its array or heterogeneous job, or 0.
      task INTEGER NOT NULL,    -- Or component. -1 for an array's remainder.
      wants INTEGER NOT NULL,
      last_event INTEGER NOT NULL,
      record BLOB NOT NULL);
    CREATE INDEX runs_by_time ON runs (time, stage, phase, origin, start);
    CREATE INDEX runs_by_user ON runs (user, time, stage, origin);
    CREATE INDEX runs_by_raw_id ON runs (raw_id);
    CREATE INDEX runs_by_leader ON runs (leader, task) WHERE leader != 0;
    CREATE INDEX runs_that_want ON runs (wants, time) WHERE wants != 0;

    CREATE TABLE events (
      position INTEGER PRIMARY KEY,
      delay INTEGER NOT NULL,  -- How many seconds before its position's time it happened.
      kind INTEGER NOT NULL,
      run INTEGER NOT NULL,    -- Both are 0 unless it is of a job.
      user INTEGER NOT NULL,
      node TEXT NOT NULL,
      detail TEXT NOT NULL);

    -- The nodes whose last event is node_down or node_drained.
    CREATE TABLE outages (node TEXT PRIMARY KEY, kind INTEGER NOT NULL, since INTEGER NOT NULL);
    )",
};

}  // namespace

int LatestSchemaVersion() { return std::size(kMigrations); }

absl::StatusOr<int> ReadSchemaVersion(Connection& connection) {
  if (connection.Number("SELECT count(*) FROM sqlite_master") == 0) return 0;
  const int64_t version = connection.Number("PRAGMA user_version").value_or(0);
  if (connection.Number("PRAGMA application_id") != kApplicationId || version < 1)
    return absl::DataLossError("it is not a database of slurmlens");
  const bool lacks_table = connection.Number(
                               "SELECT count(*) FROM sqlite_master WHERE name IN "
                               "('state', 'coverage', 'users', 'runs', 'events', 'outages')") != 6;
  if (version <= LatestSchemaVersion() && lacks_table)
    return absl::DataLossError("it lacks a table");
  if (version <= LatestSchemaVersion()) return static_cast<int>(version);
  return absl::FailedPreconditionError(fmt::format(
      "a newer release wrote it: its schema has version {}, and this one reads up to {}", version,
      LatestSchemaVersion()));
}

void Migrate(Connection& connection, int version) {
  if (version == LatestSchemaVersion()) return;
  SQLite::Database& database = connection.sqlite();
  SQLite::Transaction transaction(database);
  for (; version < LatestSchemaVersion(); ++version) database.exec(kMigrations[version]);
  database.exec(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, version));
  transaction.commit();
}

}  // namespace slurmlens::store
