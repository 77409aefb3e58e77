#include "store/runs.h"

#include "records.pb.h"
#include "store/ledger.h"
#include "store/run_counts.h"
#include "store/run_rows.h"

namespace slurmlens::store {
namespace {

// And those of the same second.
constexpr size_t kRunsInVisit = 4096;

std::string Select(std::string_view rest) {
  return fmt::format("SELECT {} FROM runs {}", kRunColumns, rest);
}

Runs ReadAll(Rows rows, CompactArena& arena) {
  Runs runs;
  while (rows.Next()) runs.push_back(ReadRun(rows, arena));
  return runs;
}

Runs RunsThatWant(Connection& connection, int bit, std::string_view order, size_t limit,
                  CompactArena& arena) {
  const std::string sql =
      Select(fmt::format("WHERE wants != 0 AND wants = ? ORDER BY time {} LIMIT ?", order));
  Runs runs;
  for (int wants = kWantsLookup | kHoldsEvents | kWantsUse; wants > 0; --wants) {
    if ((wants & bit) == 0) continue;
    std::ranges::move(ReadAll(connection.Query(sql, wants, limit - runs.size()), arena),
                      std::back_inserter(runs));
  }
  return runs;
}

int64_t IdOfUser(Connection& connection, const Job& job) {
  const int64_t uid = job.uid ? int64_t{*job.uid} : -1;
  const std::string_view name = job.user;
  if (const auto id =
          connection.Number("SELECT id FROM users WHERE name = ? AND uid = ?", name, uid))
    return *id;
  connection.Execute("INSERT INTO users (name, uid) VALUES (?, ?)", name, uid);
  return connection.sqlite().getLastInsertRowid();
}

// From `time` to `wants`, without `user`.
std::array<int64_t, 9> ColumnsOf(const JobRun& run) {
  const bool is_member = IsRemainder(run) || run.id.kind != JobId::Kind::kNumber;
  return {run.time,
          run.start_time.value_or(0),
          static_cast<int>(run.stage),
          static_cast<int>(run.phase),
          (run.from_accounting ? kFromAccounting : 0) | (run.is_public ? kFromPublicFile : 0),
          run.raw_id,
          is_member ? run.id.number : 0,
          IsRemainder(run) ? -1 : int64_t{run.id.index},
          (run.wants_lookup ? kWantsLookup : 0) | (run.holds_events ? kHoldsEvents : 0) |
              (run.wants_use ? kWantsUse : 0)};
}

TimeRanges RangesOf(const google::protobuf::RepeatedField<uint32_t>& times) {
  TimeRanges ranges;
  for (int i = 0; i + 1 < times.size(); i += 2) ranges.Add({times[i], times[i + 1]});
  return ranges;
}

void AddRanges(const TimeRanges& ranges, google::protobuf::RepeatedField<uint32_t>& out) {
  for (const TimeRange& range : ranges.ranges()) {
    out.Add(range.from);
    out.Add(range.to);
  }
}

}  // namespace

Runs RunsWithRawId(Connection& connection, uint32_t raw_id, CompactArena& arena) {
  static const std::string kSql = Select("WHERE raw_id = ?");
  return ReadAll(connection.Query(kSql, raw_id), arena);
}

Runs RunsOfMembers(Connection& connection, uint32_t leader, CompactArena& arena) {
  static const std::string kSql = Select("WHERE leader != 0 AND leader = ?");
  return ReadAll(connection.Query(kSql, leader), arena);
}

Runs RunsOfMember(Connection& connection, uint32_t leader, uint32_t index, CompactArena& arena) {
  static const std::string kSql = Select("WHERE leader != 0 AND leader = ? AND task IN (?, -1)");
  return ReadAll(connection.Query(kSql, leader, index), arena);
}

size_t CountRunsOfMembers(Connection& connection, uint32_t leader, size_t most) {
  return connection
      .Number("SELECT count(*) FROM (SELECT 1 FROM runs WHERE leader != 0 AND leader = ? LIMIT ?)",
              leader, most)
      .value_or(0);
}

std::vector<uint32_t> RawIdsOfOpenRuns(Connection& connection) {
  std::vector<uint32_t> raw_ids;
  for (Rows rows = connection.Query("SELECT raw_id FROM runs WHERE time >= ?", kStillWaiting);
       rows.Next();)
    raw_ids.push_back(rows.Number(0));
  return raw_ids;
}

Runs RunsThatWantLookup(Connection& connection, size_t limit, CompactArena& arena) {
  return RunsThatWant(connection, kWantsLookup, "ASC", limit, arena);
}

Runs RunsThatHoldEvents(Connection& connection, size_t limit, CompactArena& arena) {
  return RunsThatWant(connection, kHoldsEvents, "ASC", limit, arena);
}

Runs RunsThatWantUse(Connection& connection, size_t limit, CompactArena& arena) {
  return RunsThatWant(connection, kWantsUse, "DESC", limit, arena);
}

UnixTime VisitStartedRuns(Connection& connection, TimeRange range,
                          const std::function<void(const JobRun&)>& visit) {
  static const std::string kSql =
      Select("WHERE time >= ? AND time < ? AND start != 0 ORDER BY time");
  CompactArena arena;
  UnixTime last = 0;
  size_t count = 0;
  for (Rows rows = connection.Query(kSql, range.from, range.to); rows.Next(); ++count) {
    if (arena.bytes() > kMiB) arena = CompactArena();
    const JobRun run = ReadRun(rows, arena);
    if (count >= kRunsInVisit && run.time > last) return run.time;
    last = run.time;
    visit(run);
  }
  return range.to;
}

Runs RunsBefore(Connection& connection, UnixTime time, size_t limit, CompactArena& arena) {
  static const std::string kSql = Select("WHERE time < ? ORDER BY time LIMIT ?");
  return ReadAll(connection.Query(kSql, time, limit), arena);
}

std::optional<JobRun> RunInRow(Connection& connection, int64_t row, CompactArena& arena) {
  Rows rows = connection.Query(Select("WHERE id = ?"), row);
  return rows.Next() ? std::optional(ReadRun(rows, arena)) : std::nullopt;
}

bool SaveRun(Connection& connection, JobRun& run, const JobRun* stored) {
  const std::string record = RecordOf(run);
  const auto columns = ColumnsOf(run);
  if (stored != nullptr && columns == ColumnsOf(*stored) && record == RecordOf(*stored))
    return false;
  const auto save = [&](std::string_view sql, int64_t last) {
    std::apply([&](auto... values) { connection.Execute(sql, values..., Blob{record}, last); },
               columns);
  };
  if (stored == nullptr) {
    save(
        "INSERT INTO runs (time, start, stage, phase, origin, raw_id, leader, task, wants, record, "
        "user, last_event) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        IdOfUser(connection, run));
    run.row = connection.sqlite().getLastInsertRowid();
  } else {
    save(
        "UPDATE runs SET (time, start, stage, phase, origin, leader, task, wants, record) = "
        "(?1, ?2, ?3, ?4, ?5, ?7, ?8, ?9, ?10) WHERE id = ?11",
        run.row);
  }
  InvalidateChunks(connection, run, stored);
  UpdateCounts(connection, stored, &run);
  if (!run.is_open()) {
    const bool had_ended = stored != nullptr && stored->stage == RunStage::kEnded;
    connection.Execute(
        "UPDATE state SET ended_jobs = ended_jobs + ?, longest_run = max(longest_run, ?)",
        int{run.stage == RunStage::kEnded} - int{had_ended},
        int64_t{run.time} - run.start_time.value_or(run.time));
  }
  return true;
}

void DropRun(Connection& connection, const JobRun& run) {
  connection.Execute("DELETE FROM runs WHERE id = ?", run.row);
  UpdateCounts(connection, &run, nullptr);
  connection.Execute(
      "UPDATE state SET ended_jobs = ended_jobs - ?, dropped_event = max(dropped_event, ?)",
      run.stage == RunStage::kEnded, run.last_event);
}

size_t CountEndedJobs(Connection& connection) {
  return connection.Number("SELECT ended_jobs FROM state").value_or(0);
}

uint64_t BytesInUse(Connection& connection) {
  return connection
      .Number(
          "SELECT (page_count - freelist_count) * page_size "
          "FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
      .value_or(0);
}

Coverage ReadCoverage(Connection& connection) {
  Rows state = connection.Query("SELECT record FROM coverage");
  stored::Coverage in;
  if (!state.Next() || !in.ParseFromString(std::string(state.Bytes(0))))
    ThrowDamaged("its state cannot be read");
  return {in.now(),
          in.steady_now(),
          in.kept_since(),
          in.evicted_until(),
          in.events_since(),
          in.gaps_told_until(),
          RangesOf(in.seen()),
          RangesOf(in.lost()),
          RangesOf(in.accounted()),
          RangesOf(in.settled())};
}

void SaveCoverage(Connection& connection, const Coverage& coverage) {
  stored::Coverage out;
  out.set_now(coverage.now);
  out.set_steady_now(coverage.steady_now);
  out.set_kept_since(coverage.kept_since);
  out.set_evicted_until(coverage.evicted_until);
  out.set_events_since(coverage.events_since);
  out.set_gaps_told_until(coverage.gaps_told_until);
  AddRanges(coverage.seen, *out.mutable_seen());
  AddRanges(coverage.lost, *out.mutable_lost());
  AddRanges(coverage.accounted, *out.mutable_accounted());
  AddRanges(coverage.settled, *out.mutable_settled());
  connection.Execute("UPDATE coverage SET record = ?1 WHERE record != ?1",
                     Blob{out.SerializeAsString()});
}

void SaveCluster(Connection& connection, std::string_view name) {
  connection.Execute("UPDATE state SET cluster = ?", name);
}

}  // namespace slurmlens::store
