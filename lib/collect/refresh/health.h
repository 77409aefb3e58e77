#pragma once

// How runs and the passing of time change a source's health. Pure, but for the log.

#include "collect/sources/source.h"

namespace slurmlens::collect {

// That of a source which has not run yet.
SourceHealth InitialHealth(const Source& source, const Timing& timing);

// Takes in a run that lasted `duration`. Call UpdateFreshness next.
void RecordRun(const Source& source, const Run& run, Duration duration, const Timing& timing,
               SourceHealth& health);

// Whether UpdateFreshness would change anything.
bool HasAged(const SourceHealth& health, const Timing& timing, Tick now);
// Judges each command's age, and sums the commands up.
void UpdateFreshness(const Timing& timing, Tick now, SourceHealth& health);

void LogChanges(const SourceHealth& was, const SourceHealth& is);

}  // namespace slurmlens::collect
