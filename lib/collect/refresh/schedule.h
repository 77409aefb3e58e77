#pragma once

// When sources run, and when their data is too old. Pure.

#include <algorithm>
#include <array>

#include "base/units.h"
#include "model/source_health.h"

namespace slurmlens::collect {

struct Timing {
  // As long as still leaves time for the commands within two intervals.
  Duration rules_period() const { return interval * 5 / 3; }
  Duration limits_period() const {
    return std::min<Duration>(rules_period(), std::chrono::seconds(50));
  }

  Duration interval = std::chrono::seconds(30);        // Of nodes and jobs.
  Duration layout_interval = std::chrono::minutes(5);  // Of the sources that change slowly.
  Duration cache_period = std::chrono::minutes(5);
  Duration max_age = std::chrono::minutes(15);
};

// How long a source usually takes, from its last three runs, latest first: their median, or the
// latest if that is less. So one slow run does not count, and one quick run ends a slow spell.
Duration UsualDuration(const std::array<Duration, 3>& recent);

// `period`, or longer so that a source which takes `duration` runs a tenth of the time.
Duration Stretch(Duration period, Duration duration);

// From the end of a failed run to the next: one interval after the first of `failures` in a row,
// and two after that. `jitter`, from 0 to 1, takes off up to a quarter.
Duration RetryDelay(Duration interval, int failures, double jitter);

// `period` is that of the command's source.
Freshness FreshnessOf(const CommandHealth& command, Duration period, const Timing& timing,
                      Tick now);

}  // namespace slurmlens::collect
