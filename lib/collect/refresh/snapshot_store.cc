#include "collect/refresh/snapshot_store.h"

#include "collect/refresh/health.h"

namespace slurmlens::collect {

SnapshotStore::SnapshotStore(const Clock& clock, std::vector<Source> sources, Timing timing,
                             usage::CountingRules rules)
    : clock_(clock), sources_(std::move(sources)), timing_(timing), rules_(std::move(rules)) {
  Snapshot snapshot;
  for (const Source& source : sources_) snapshot.health(source.id) = InitialHealth(source, timing);
  current_.Set(usage::Analyze(std::move(snapshot), rules_));
}

void SnapshotStore::Subscribe(Listener listener) {
  const MutexLock lock(writer_);
  listeners_.emplace_back(std::move(listener))(Current());
}

void SnapshotStore::Record(const Source& source, const Run& run) {
  const Duration duration = clock_.Now().tick - run.started.tick;
  const MutexLock lock(writer_);
  const auto previous = Current();
  Snapshot snapshot = previous->snapshot;
  for (const std::optional<Reading>& reading : run.readings) {
    if (reading && reading->apply) reading->apply(snapshot);
  }
  RecordRun(source, run, duration, timing(), snapshot.health(source.id));
  if (source.after_run) source.after_run(run.runner, snapshot);
  Publish(std::move(snapshot), *previous);
}

void SnapshotStore::Age() {
  // A refresh that is being published updates freshness itself.
  if (!writer_.TryLock()) return;
  const MutexLock lock(writer_, std::adopt_lock);
  const auto previous = Current();
  const auto has_aged = [limits = timing(), now = clock_.Now().tick](const SourceHealth& health) {
    return HasAged(health, limits, now);
  };
  if (std::ranges::any_of(previous->snapshot.sources, has_aged))
    Publish(previous->snapshot, *previous);
}

void SnapshotStore::Configure(Timing timing, usage::CountingRules rules) {
  const MutexLock lock(writer_);
  timing_.Set(timing);
  const auto previous = Current();
  const bool same_sums = rules == rules_;
  rules_ = std::move(rules);
  Publish(previous->snapshot, same_sums ? *previous : usage::Analysis());
}

void SnapshotStore::Publish(Snapshot snapshot, const usage::Analysis& previous) {
  const auto was = Current();
  for (const Source& source : sources_) {
    SourceHealth& health = snapshot.health(source.id);
    UpdateFreshness(timing(), clock_.Now().tick, health);
    for (size_t i = 0; i < source.commands.size(); ++i) {
      const auto& withdraw = source.commands[i].withdraw;
      if (withdraw && health.commands[i].freshness == Freshness::kWithdrawn) withdraw(snapshot);
    }
    LogChanges(was->snapshot.health(source.id), health);
  }
  current_.Set(usage::Analyze(std::move(snapshot), rules_, previous));
  for (const Listener& listener : listeners_) listener(Current());
}

}  // namespace slurmlens::collect
