#include "collect/schedule.h"

#include <algorithm>

namespace slurmlens::collect {

Duration Timing::PeriodOf(SourceId id) const {
  if (id == SourceId::kCache) return cache_period;
  return id == SourceId::kNodes || id == SourceId::kJobs || id == SourceId::kScheduler
             ? interval
             : layout_interval;
}

Duration Stretch(Duration period, Duration duration) { return std::max(period, 10 * duration); }

Duration Backoff(const Timing& timing, SourceId id, int failures, Duration duration,
                 double jitter) {
  // Jobs stay closed until the layout is known, so a long interval must not delay its retries.
  const Duration base = std::min({timing.interval, timing.PeriodOf(id)});
  const Duration doubled = std::min(base * (1 << std::clamp(failures - 1, 0, 8)),
                                    std::max(4 * base, timing.PeriodOf(id)));
  const Duration delay = std::max(doubled, std::min(10 * duration, duration + 20 * base));
  return std::chrono::duration_cast<Duration>(delay * (1 + jitter / 4));
}

Freshness FreshnessOf(const SourceHealth& health, const Timing& timing, Tick now) {
  if (!health.collected) return Freshness::kNever;
  const Duration age = now - health.collected->tick;
  if (age <= 3 * (health.from_cache ? timing.cache_period : health.period))
    return Freshness::kFresh;
  return age <= timing.max_age ? Freshness::kStale : Freshness::kWithdrawn;
}

}  // namespace slurmlens::collect
