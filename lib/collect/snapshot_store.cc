#include "collect/snapshot_store.h"

#include "base/utf8.h"
#include "collect/log.h"

namespace slurmlens::collect {
namespace {

void LogChanges(std::string_view name, const SourceHealth& was, const SourceHealth& is) {
  if (is.absent) {
    if (!was.absent) LogInfo(fmt::format("source {} is absent: {}", name, is.error));
  } else if (is.up() && !was.up()) {
    LogInfo(fmt::format("source {} is up", name));
  } else if (!is.error.empty() && is.error != was.error) {
    LogWarning(fmt::format("source {} is down: {}", name, is.error));
  }
  if (is.freshness != was.freshness && is.freshness == Freshness::kStale) {
    LogWarning(fmt::format("source {} is stale: serving its last good data", name));
  }
  if (is.freshness != was.freshness && is.freshness == Freshness::kWithdrawn) {
    LogError(fmt::format("source {} is withdrawn: its data is older than --max-age", name));
  }
  if (is.skipped.count > 0 && was.skipped.count == 0) {
    LogWarning(fmt::format("source {} skipped {}: {}", name,
                           Plural(is.skipped.count, "unreadable record"), is.skipped.first_error));
  }
}

// A file from the future counts as just written.
Moment MomentOf(WallTime file_time, Moment now) {
  const WallTime wall = std::min(file_time, now.wall);
  return {now.tick - (now.wall - wall), wall};
}

}  // namespace

SnapshotStore::SnapshotStore(const Clock& clock, Timing timing, usage::CountingRules rules)
    : clock_(clock), timing_(timing), rules_(std::move(rules)) {}

void SnapshotStore::Subscribe(Listener listener) {
  const MutexLock lock(writer_);
  listeners_.emplace_back(std::move(listener))(Current());
}

void SnapshotStore::Enable(SourceId id) {
  const MutexLock lock(writer_);
  const auto previous = Current();
  Snapshot snapshot = previous->snapshot;
  snapshot.health(id).enabled = true;
  snapshot.health(id).period = timing().PeriodOf(id);
  Publish(std::move(snapshot), *previous);
}

void SnapshotStore::Record(SourceId id, const Reading& reading, Moment started) {
  const Duration duration = clock_.Now().tick - started.tick;
  const MutexLock lock(writer_);
  const auto previous = Current();
  Snapshot snapshot = previous->snapshot;
  if (reading.apply) reading.apply(snapshot);
  SourceHealth& health = snapshot.health(id);
  ++health.runs;
  health.last_attempt = started.wall;
  health.duration = duration;
  health.absent = reading.absent;
  health.error = ToText(MessageOf(reading.status));  // It may hold a path, which is bytes.
  health.error_quotes_data = absl::IsDataLoss(reading.status);
  if (reading.status.ok()) {
    health.from_cache = reading.file_time.has_value();
    health.collected = reading.file_time ? MomentOf(*reading.file_time, started) : started;
    health.period = Stretch(timing().PeriodOf(id), duration);
    health.skipped = reading.skipped;
  } else if (!reading.absent) {
    ++health.failures;
  }
  UpdateFreshness(snapshot);
  Publish(std::move(snapshot), *previous);
}

void SnapshotStore::Age() {
  // A refresh that is being published updates freshness itself.
  if (!writer_.TryLock()) return;
  const MutexLock lock(writer_, std::adopt_lock);
  const auto previous = Current();
  Snapshot snapshot = previous->snapshot;
  if (UpdateFreshness(snapshot)) Publish(std::move(snapshot), *previous);
}

void SnapshotStore::Configure(Timing timing, usage::CountingRules rules) {
  const MutexLock lock(writer_);
  timing_.Set(timing);
  rules_ = std::move(rules);
  Publish(Current()->snapshot, {});
}

bool SnapshotStore::UpdateFreshness(Snapshot& snapshot) const {
  const Timing limits = timing();
  const Tick now = clock_.Now().tick;
  bool changed = false;
  for (SourceHealth& health : snapshot.sources) {
    const Freshness freshness = FreshnessOf(health, limits, now);
    changed |= std::exchange(health.freshness, freshness) != freshness;
  }
  return changed;
}

void SnapshotStore::Publish(Snapshot snapshot, const usage::Analysis& previous) {
  const auto was = Current();
  for (size_t i = 0; i < snapshot.sources.size(); ++i) {
    LogChanges(kSourceNames[i], was->snapshot.sources[i], snapshot.sources[i]);
  }
  current_.Set(usage::Analyze(std::move(snapshot), rules_, previous));
  for (const Listener& listener : listeners_) listener(Current());
}

}  // namespace slurmlens::collect
