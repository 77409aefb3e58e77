#include "collect/refresh/schedule.h"

#include <algorithm>

namespace slurmlens::collect {

Duration UsualDuration(const std::array<Duration, 3>& recent) {
  std::array<Duration, 3> sorted = recent;
  std::ranges::sort(sorted);
  return std::min(recent[0], sorted[1]);
}

Duration Stretch(Duration period, Duration duration) { return std::max(period, 10 * duration); }

Duration RetryDelay(Duration interval, int failures, double jitter) {
  return std::chrono::duration_cast<Duration>(interval * std::min(failures, 2) * (1 - jitter / 4));
}

Freshness FreshnessOf(const CommandHealth& command, Duration period, const Timing& timing,
                      Tick now) {
  if (!command.collected) return Freshness::kNever;
  const Duration age = now - command.collected->tick;
  const Duration fresh_for = 3 * (command.from_cache ? timing.cache_period : period);
  if (age <= fresh_for && !command.is_from_future) return Freshness::kFresh;
  return age <= std::max(timing.max_age, fresh_for) ? Freshness::kStale : Freshness::kWithdrawn;
}

}  // namespace slurmlens::collect
