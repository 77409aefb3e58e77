#pragma once

// When sources run, and when their data is too old. Pure.

#include "base/units.h"
#include "model/snapshot.h"

namespace slurmlens::collect {

struct Timing {
  Duration interval = std::chrono::seconds(30);        // Of nodes and jobs.
  Duration layout_interval = std::chrono::minutes(5);  // Of the sources that change slowly.
  Duration cache_period = std::chrono::minutes(5);
  Duration max_age = std::chrono::minutes(15);

  Duration PeriodOf(SourceId id) const;
};

// `period`, or longer so that a source which takes `duration` runs a tenth of the time.
Duration Stretch(Duration period, Duration duration);

// From the start of a failed run to the next. It starts at the interval and doubles with each of
// `failures` in a row, up to four intervals or the source's period. `jitter`, from 0 to 1, adds up
// to a quarter. A slow failure stretches it too, but to twenty intervals at most.
Duration Backoff(const Timing& timing, SourceId id, int failures, Duration duration, double jitter);

Freshness FreshnessOf(const SourceHealth& health, const Timing& timing, Tick now);

}  // namespace slurmlens::collect
