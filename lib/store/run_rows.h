#pragma once

// A JobRun as a row of the table `runs`.

#include <set>
#include <string>
#include <string_view>

#include "model/jobs/job_run.h"
#include "store/connection.h"

namespace slurmlens::store {

// Bits of the column `origin`, which decides who may see a run, and of `wants`.
inline constexpr int kFromAccounting = 1, kFromPublicFile = 2;
inline constexpr int kWantsLookup = 1, kHoldsEvents = 2, kWantsUse = 4;

// What ReadRun needs, in its order.
inline constexpr std::string_view kRunColumns =
    "runs.record, runs.id, runs.time, start, stage, phase, origin, raw_id, leader, task, wants, "
    "last_event";

// The run whose columns begin at `first`.
JobRun ReadRun(const Rows& row, CompactArena& arena, int first = 0);

// The column `record`.
std::string RecordOf(const JobRun& run);

// An SQL condition that holds for each record with one of `texts`, so that the others need not be
// decoded. It holds for all if there are none, or too many to be worth searching for.
std::string RecordMayHave(const std::set<std::string, std::less<>>& texts);

}  // namespace slurmlens::store
