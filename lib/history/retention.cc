#include "history/retention.h"

#include "history/job_runs.h"
#include "store/capacity.h"
#include "store/events.h"
#include "store/ledger.h"
#include "store/outages.h"

namespace slurmlens::history {
namespace {

constexpr size_t kLeastDroppedAtOnce = 5000;
constexpr size_t kMaxBatch = 64;
// With a short MinJobAge, each reading of the queue adds a range.
constexpr size_t kSeenRangesKept = 50, kRangesKept = 500;

UnixTime OldestAllowed(const History& history) {
  const int64_t age = std::chrono::ceil<std::chrono::seconds>(history.limits.max_age).count();
  return std::max<int64_t>(std::min(history.now, history.steady_now) - age, 0);
}

// A job's paths can have 12 KiB, so their size is bounded too.
uint64_t MaxBytes(const History& history) {
  const uint64_t jobs = std::min<uint64_t>(history.limits.max_jobs, UINT32_MAX);
  return std::max<uint64_t>((jobs + history.queue->jobs.size()) * 1024, 4 * kMiB);
}

// A task that waits in a remainder has no run of its own to carry on that its end was counted.
void KeepIfCounted(store::Connection& connection, const JobTable& queue, JobRun run) {
  if (run.stage != RunStage::kRequeued || !run.is_end_counted) return;
  const Job* listed = FindListed(queue, run);
  if (listed == nullptr || !IsRemainder(*listed)) return;
  run.stage = RunStage::kWaiting;
  run.phase = Phase::kPending;
  run.time = kStillWaiting;
  run.start_time = run.end_time = {};
  store::SaveRun(connection, run, nullptr);
}

// Returns the time of the last run that it dropped with its events still held, or 0.
UnixTime DropRuns(store::Connection& connection, History& history, size_t most) {
  const UnixTime oldest = OldestAllowed(history);
  const size_t max_jobs = history.limits.max_age > Duration::zero() ? history.limits.max_jobs : 0;
  size_t jobs = store::CountEndedJobs(connection);
  UnixTime unannounced = 0;
  for (size_t size = 1; most >= size; most -= size, size = std::min(4 * size, kMaxBatch)) {
    const bool is_too_large = store::BytesInUse(connection) > MaxBytes(history);
    CompactArena arena;
    const store::Runs runs = store::RunsBefore(connection, kStillWaiting, size, arena);
    for (const JobRun& run : runs) {
      // An event can be much younger than its run's time, and all events before it would go too.
      if (run.time >= oldest || run.last_event > store::PositionAt(oldest)) {
        if (jobs <= max_jobs && !is_too_large) return unannounced;
        history.evicted_until = std::max(history.evicted_until, run.time + 1);
      }
      if (run.holds_events) unannounced = run.time;
      jobs -= run.stage == RunStage::kEnded ? 1 : 0;
      store::DropRun(connection, run);
      KeepIfCounted(connection, *history.queue, run);
    }
    if (runs.size() < size) break;
  }
  return unannounced;
}

// Takes all but the last `kept` ranges out of `ranges`.
TimeRanges TakeOldest(TimeRanges& ranges, size_t kept) {
  if (ranges.ranges().size() <= kept) return {};
  const UnixTime from = std::span(ranges.ranges()).last(kept)[0].from;
  TimeRanges taken = ranges;
  taken.Remove({from, UINT32_MAX});
  ranges.Remove({0, from});
  return taken;
}

void ShortenRanges(History& history) {
  const TimeRanges seen = TakeOldest(history.seen, kSeenRangesKept);
  history.accounted.Add(seen);
  history.settled.Add(seen);
  for (TimeRanges* ranges : {&history.seen, &history.lost, &history.accounted, &history.settled}) {
    ranges->Remove({0, history.kept_since});
    TakeOldest(*ranges, kRangesKept);
  }
}

}  // namespace

void UpdateKeptSince(History& history) {
  // The clock may have been set back.
  history.evicted_until = std::min(history.evicted_until, history.now + 1);
  history.kept_since = std::max(OldestAllowed(history), history.evicted_until);
}

void ApplyRetention(store::Connection& connection, History& history, UnixTime kept_since_before,
                    size_t added) {
  const UnixTime unannounced = DropRuns(connection, history, kLeastDroppedAtOnce + 2 * added);
  UpdateKeptSince(history);
  store::DropEvents(connection, store::PositionAt(OldestAllowed(history)));
  store::DropChunks(connection, history.kept_since);
  store::DropCapacity(connection, OldestAllowed(history));
  store::DropPastOutages(connection, OldestAllowed(history));

  // Accounting will no longer be asked about a time that is not kept.
  const TimeRange given_up{
      std::max({kept_since_before, history.events_since, history.gaps_told_until}),
      std::min(history.kept_since, history.now)};
  TimeRanges unknown;
  unknown.Add(given_up);
  unknown.Remove(history.seen);
  unknown.Remove(history.accounted);
  if ((!unknown.empty() || unannounced >= given_up.from) && !given_up.empty() &&
      history.limits.max_age > Duration::zero()) {
    history.gaps_told_until = given_up.to;
    store::AppendEvents(
        connection, history.now,
        {{{history.now, EventKind::kGap, 0, "",
           DescribeGap("The history is too short for the jobs that ended", given_up)}}});
  }
  // Runs that a longer history fetches again have had their events.
  history.events_since = std::min(std::max(history.events_since, history.kept_since), history.now);
  ShortenRanges(history);
}

std::string DescribeGap(std::string_view what, TimeRange range) {
  return fmt::format("{} between {} and {}.", what, FormatUnixTime(range.from),
                     FormatUnixTime(range.to));
}

}  // namespace slurmlens::history
