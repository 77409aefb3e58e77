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
    R"(
    CREATE TABLE ledger (
      start INTEGER PRIMARY KEY,
      first_start INTEGER NOT NULL,  -- Of its runs. 0 until it is packed.
      entries BLOB NOT NULL,
      words BLOB NOT NULL);
    CREATE INDEX unpacked_chunks ON ledger (start) WHERE first_start = 0;
    INSERT INTO ledger
      WITH RECURSIVE chunk (start) AS (
        SELECT min(time) / 600 * 600 FROM runs UNION ALL
        SELECT (SELECT min(time) / 600 * 600 FROM runs WHERE time >= chunk.start + 600)
        FROM chunk WHERE start IS NOT NULL)
      SELECT start, 0, x'', x'' FROM chunk WHERE start < 4294966000;
    CREATE TABLE ledger_groups (
      id INTEGER PRIMARY KEY,
      user TEXT NOT NULL,
      uid INTEGER NOT NULL,
      account TEXT NOT NULL,
      partition TEXT NOT NULL,
      gpu_model TEXT NOT NULL,
      origin INTEGER NOT NULL,
      UNIQUE (user, uid, account, partition, gpu_model, origin));
    CREATE TABLE ledger_nodes (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

    -- The GPUs at a time, and the GPU-seconds in each state until then.
    CREATE TABLE capacity (
      time INTEGER PRIMARY KEY, gpus INTEGER NOT NULL, allocated INTEGER NOT NULL,
      idle INTEGER NOT NULL, planned INTEGER NOT NULL, stranded INTEGER NOT NULL,
      reserved INTEGER NOT NULL, powered_down INTEGER NOT NULL, unavailable INTEGER NOT NULL,
      unobserved INTEGER NOT NULL);

    ALTER TABLE outages ADD reason TEXT NOT NULL DEFAULT '';
    CREATE TABLE past_outages (
      node TEXT NOT NULL,
      from_accounting INTEGER NOT NULL,
      since INTEGER NOT NULL,
      until INTEGER NOT NULL,
      is_down INTEGER NOT NULL,
      reason TEXT NOT NULL,
      PRIMARY KEY (node, from_accounting, since));
    CREATE INDEX past_outages_by_end ON past_outages (until);
    )",
    R"(
    -- What was said when a job was first seen waiting. The waits count from then.
    CREATE TABLE starts (
      job TEXT NOT NULL,
      submit_time INTEGER NOT NULL,
      partition TEXT NOT NULL,
      uid INTEGER NOT NULL,  -- -1 if it is not known.
      is_public INTEGER NOT NULL,
      gpus INTEGER NOT NULL,
      cpus INTEGER NOT NULL,
      time_limit INTEGER NOT NULL,
      seen INTEGER NOT NULL,
      planned INTEGER NOT NULL,
      likely INTEGER NOT NULL,
      latest INTEGER NOT NULL,
      samples INTEGER NOT NULL,
      from_history INTEGER NOT NULL,
      slurm_wait INTEGER NOT NULL,  -- -1 if Slurm had no estimate.
      started INTEGER NOT NULL,     -- 0 while it waits.
      PRIMARY KEY (job, submit_time));
    CREATE INDEX starts_by_partition ON starts (partition, started);

    CREATE TABLE misjudgements (
      answer INTEGER NOT NULL,
      reason TEXT NOT NULL,
      jobs INTEGER NOT NULL,
      last_job TEXT NOT NULL,
      last_time INTEGER NOT NULL,
      PRIMARY KEY (answer, reason));
    )",
    R"(
    -- How many runs that are over have their time in the hour that begins at `hour`.
    CREATE TABLE run_counts (
      hour INTEGER NOT NULL,
      stage INTEGER NOT NULL,
      phase INTEGER NOT NULL,
      start INTEGER NOT NULL,  -- 1 if they have one, else 0.
      runs INTEGER NOT NULL,
      PRIMARY KEY (hour, stage, phase, start)) WITHOUT ROWID;
    INSERT INTO run_counts
      SELECT time / 3600 * 3600, stage, phase, start != 0, 1 FROM runs WHERE time < 4294967294
      ON CONFLICT (hour, stage, phase, start) DO UPDATE SET runs = runs + 1;

    CREATE INDEX rare_events ON events (position, kind) WHERE kind NOT IN (0, 1, 3);
    )",
};
constexpr int64_t kTablesOfVersion[] = {0, 6, 11, 13, 14};
static_assert(std::size(kTablesOfVersion) == std::size(kMigrations) + 1);

}  // namespace

int LatestSchemaVersion() { return std::size(kMigrations); }

absl::StatusOr<int> ReadSchemaVersion(Connection& connection) {
  if (connection.Number("SELECT count(*) FROM sqlite_master") == 0) return 0;
  const int64_t version = connection.Number("PRAGMA user_version").value_or(0);
  if (connection.Number("PRAGMA application_id") != kApplicationId || version < 1)
    return absl::DataLossError("it is not a database of slurmlens");
  if (version <= LatestSchemaVersion() &&
      connection.Number("SELECT count(*) FROM sqlite_master WHERE type = 'table'") <
          kTablesOfVersion[version])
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
