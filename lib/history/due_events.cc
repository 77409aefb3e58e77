#include "history/due_events.h"

namespace slurmlens::history {
namespace {

using enum EventKind;

// All that the run at `i` calls for.
std::vector<DueEvent> EventsOf(const Runs& runs, size_t i) {
  const JobRun& run = runs[i];
  const UnixTime submitted = run.submit_time.value_or(run.observed);
  std::vector<DueEvent> events;
  if (run.number == 0) events.push_back({i, kJobSubmitted, submitted});
  if (run.number > 0 && !FollowsInJob(runs, i))
    events.push_back({i, kJobRequeuedUnseen, submitted});
  if (run.has_started()) events.push_back({i, kJobStarted, *run.start_time});
  if (run.stage == RunStage::kLost) events.push_back({i, kGap, run.time});
  if (run.stage == RunStage::kEnded) events.push_back({i, kJobEnded, run.time});
  if (run.stage == RunStage::kRequeued) {
    // A job can be requeued minutes after its end.
    const bool had_ended = (run.announced & BitOf(kJobEnded)) != 0;
    const bool has_next = i + 1 < runs.size() && FollowsInJob(runs, i + 1);
    events.push_back(
        {i, kJobRequeued, had_ended && has_next ? runs[i + 1].submit_time.value_or(0) : run.time});
  }
  return events;
}

}  // namespace

std::vector<DueEvent> TakeDueEvents(Runs& runs, UnixTime since) {
  std::vector<DueEvent> due;
  for (size_t first = 0, end = 0; first < runs.size(); first = end) {
    size_t last_announced = first;
    for (end = first + 1; end < runs.size() && FollowsInJob(runs, end); ++end) {
      if (runs[end].announced != 0) last_announced = end;
    }
    if (runs[first].stage == RunStage::kArray) continue;
    UnixTime time = 0;
    for (size_t i = last_announced; i < end && !runs[i].holds_events; ++i) {
      for (const DueEvent& event : EventsOf(runs, i)) {
        // Slurm ends a suspended job at the time of its suspension, however long ago that was.
        const bool is_news = event.time >= since || (event.kind == kJobEnded && runs[i].was_open);
        if (!is_news || (runs[i].announced & BitOf(event.kind)) != 0) continue;
        runs[i].announced |= BitOf(event.kind);
        time = std::max(time, event.time);
        due.push_back({i, event.kind, time});
      }
    }
  }
  return due;
}

}  // namespace slurmlens::history
