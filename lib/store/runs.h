#pragma once

// The table of runs, by id. Each function runs within Database::Read or Write, and what it reads
// belongs to `arena`.

#include <functional>
#include <vector>

#include "model/jobs/history.h"
#include "model/jobs/job_run.h"

namespace slurmlens::store {

class Connection;
using Runs = std::vector<JobRun>;

// Of every job that had it, in no order.
Runs RunsWithRawId(Connection& connection, uint32_t raw_id, CompactArena& arena);
// Those of the members of an array or heterogeneous job: all, or those with one index and the
// remainders.
Runs RunsOfMembers(Connection& connection, uint32_t leader, CompactArena& arena);
Runs RunsOfMember(Connection& connection, uint32_t leader, uint32_t index, CompactArena& arena);
size_t CountRunsOfMembers(Connection& connection, uint32_t leader, size_t most);

// Of the runs that wait or run.
std::vector<uint32_t> RawIdsOfOpenRuns(Connection& connection);
// The oldest, up to `limit` of them.
Runs RunsThatWantLookup(Connection& connection, size_t limit, CompactArena& arena);
Runs RunsThatHoldEvents(Connection& connection, size_t limit, CompactArena& arena);
// The latest.
Runs RunsThatWantUse(Connection& connection, size_t limit, CompactArena& arena);
Runs RunsBefore(Connection& connection, UnixTime time, size_t limit, CompactArena& arena);
std::optional<JobRun> RunInRow(Connection& connection, int64_t row, CompactArena& arena);

// Visits some thousands of the runs that started, and whose time is in `range`, the first first. A
// run is valid only during its visit. Returns the time from which to go on.
UnixTime VisitStartedRuns(Connection& connection, TimeRange range,
                          const std::function<void(const JobRun&)>& visit);

// With all that the database keeps of it.
JobRun CopyOf(const JobRun& run, CompactArena& arena);

// Adds it and sets its row, or else replaces `stored` if it differs. Returns whether it wrote.
bool SaveRun(Connection& connection, JobRun& run, const JobRun* stored);
// Also drops the events up to its last.
void DropRun(Connection& connection, const JobRun& run);

size_t CountEndedJobs(Connection& connection);
// Of the whole database, without its free pages.
uint64_t BytesInUse(Connection& connection);

Coverage ReadCoverage(Connection& connection);
void SaveCoverage(Connection& connection, const Coverage& coverage);
void SaveCluster(Connection& connection, std::string_view name);

}  // namespace slurmlens::store
