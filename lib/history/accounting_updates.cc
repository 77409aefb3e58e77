// Accounting is read newest first, but a job's events must come oldest first. So a run from a piece
// holds its events until the gap has been filled.

#include "history/change.h"
#include "history/updates.h"

namespace slurmlens::history {
namespace {

// For so long events wait for an accounting that is slow or down.
constexpr uint32_t kMaxHoldSeconds = 45;
// After this, a lookup that still lacks a cause is the last.
constexpr uint32_t kMaxLookupSeconds = 120;
constexpr size_t kReleasedAtOnce = 4000;

bool IsKeptEnd(const Job& row, const History& history) {
  return IsFinal(row.phase) && row.end_time >= std::max<UnixTime>(history.kept_since, 1);
}

// Calls `edit` once for each raw id's rows, so that a job's runs are linked and counted together.
template <typename Edit>
void ForEachRawId(const JobTable& table, Edit edit) {
  for (auto first = table.jobs.begin(), end = first; first != table.jobs.end(); first = end) {
    while (end != table.jobs.end() && KeyOf(*end) == KeyOf(*first)) ++end;
    edit(std::span(first, end));
  }
}

// Nobody asked accounting while the daemon was away.
bool HasWaited(const JobRun& run, uint32_t seconds, const History& history, UnixTime now) {
  return now >= std::max(run.observed, std::min(history.counted_since, history.now)) + seconds;
}

bool HasGapIn(const TimeRanges& gaps, TimeRange range) {
  return std::ranges::any_of(gaps.ranges(), [&](const TimeRange& gap) {
    return gap.from < range.to && gap.to > range.from;
  });
}

}  // namespace

void AddAccounted(store::Connection& connection, History& history, const AccountedPiece& piece) {
  Change change(connection, history, {piece.observed, false, /*has_accounting=*/true});
  const auto is_wanted = [&](const Job& row) {
    return row.state == "RESIZING" ||
           (IsKeptEnd(row, history) && row.end_time >= piece.range.from &&
            row.end_time < piece.range.to);
  };
  ForEachRawId(piece.runs, [&](std::span<const Job> rows) {
    if (std::ranges::none_of(rows, is_wanted)) return;
    change.EditRuns(rows[0].raw_id, [&](Runs& runs, CompactArena& arena) {
      for (const Job& row : rows) {
        if (!is_wanted(row)) continue;
        if (JobRun* run = MergeAccounted(runs, row, *history.queue, change.observation(),
                                         history.counted_since, arena))
          run->holds_events = run->time >= history.events_since;
      }
    });
  });
  const TimeRange whole{piece.range.from, std::min(piece.range.to, piece.whole_until)};
  if (piece.runs.skipped.count == 0) history.accounted.Add(whole);
  history.settled.Add({whole.from, std::min(whole.to, piece.settled_until)});
  change.Finish();
}

void AddLookedUp(store::Connection& connection, History& history, std::span<const uint32_t> raw_ids,
                 const JobTable& table, UnixTime observed) {
  Change change(connection, history, {observed, false, /*has_accounting=*/true});
  std::map<uint32_t, std::vector<const Job*>> rows;
  for (const Job& row : table.jobs) {
    if (IsKeptEnd(row, history)) rows[row.raw_id].push_back(&row);
  }
  for (const uint32_t raw_id : raw_ids) {
    change.EditRuns(raw_id, [&](Runs& runs, CompactArena& arena) {
      for (const Job* row : rows[raw_id]) {
        // What ended after the last reading is left to the controller's better record.
        if (row->end_time > history.now && std::ranges::none_of(runs, [&](const JobRun& run) {
              return !run.is_open() && run.submit_time >= row->submit_time;
            }))
          continue;
        MergeAccounted(runs, *row, *history.queue, change.observation(), history.counted_since,
                       arena);
      }
      Link(runs, change.observation(), arena);
      for (size_t i = 0; i < runs.size(); ++i) {
        JobRun& run = runs[i];
        if (!run.wants_lookup) continue;
        const bool is_last = HasWaited(run, kMaxLookupSeconds, history, observed);
        if (is_last || !LacksRequeueCause(runs, i)) {
          if (run.stage != RunStage::kEnded || !run.from_accounting) run.holds_events = false;
          run.wants_lookup = !is_last && !run.from_accounting && LacksEndCause(run);
        }
      }
    });
  }
  change.Finish();
}

size_t AddUse(store::Connection& connection, const Runs& asked, const JobTable& runs,
              std::span<const Step> steps, UnixTime given_up_before) {
  absl::flat_hash_map<std::pair<uint32_t, UnixTime>, std::vector<const Step*>> by_run;
  for (const Job& row : runs.jobs) by_run[{row.raw_id, row.end_time.value_or(0)}];
  for (const Step& step : steps) by_run[{step.raw_id, step.run_end}].push_back(&step);
  size_t done = 0;
  CompactArena arena;
  for (const JobRun& one : asked) {
    const auto found = by_run.find({one.raw_id, one.time});
    const bool has_ended =
        found != by_run.end() && std::ranges::all_of(found->second, [](const Step* step) {
          return step->end_time.has_value();
        });
    const std::optional<JobRun> stored = store::RunInRow(connection, one.row, arena);
    if (!stored || stored->time != one.time || (!has_ended && one.observed >= given_up_before))
      continue;
    JobRun run = *stored;
    if (has_ended) run.gathered = SumSteps(found->second);
    run.was_use_read = true;
    run.wants_use = false;
    store::SaveRun(connection, run, &*stored);
    ++done;
  }
  return done;
}

bool ReleaseEvents(store::Connection& connection, History& history, UnixTime now,
                   bool has_accounting) {
  CompactArena arena;
  const Runs holding = store::RunsThatHoldEvents(connection, kReleasedAtOnce, arena);
  if (holding.empty()) return false;
  const bool is_filled =
      !HasGapIn(history.GapsIn(history.accounted), {history.events_since, history.now});
  const TimeRanges unsettled = history.GapsIn(history.settled);
  const auto may_release = [&](const JobRun& run) {
    if (!has_accounting) return true;
    if (run.stage == RunStage::kLost)
      return run.time < history.now && !HasGapIn(unsettled, {history.events_since, run.time + 1});
    return (is_filled && run.from_accounting) || HasWaited(run, kMaxHoldSeconds, history, now);
  };
  Change change(connection, history, {now, false, has_accounting});
  size_t released = 0;
  for (const JobRun& held : holding) {
    if (!may_release(held)) continue;
    ++released;
    change.EditRuns(held.raw_id, [&](Runs& runs, CompactArena&) {
      std::ranges::find(runs, held.row, &JobRun::row)->holds_events = false;
    });
  }
  change.Finish();
  return released > 0 && holding.size() == kReleasedAtOnce;
}

}  // namespace slurmlens::history
