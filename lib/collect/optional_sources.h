#pragma once

#include "collect/command.h"
#include "collect/source.h"

namespace slurmlens::collect {

// Those that run only when asked for.
inline constexpr SourceId kOptionalSources[] = {SourceId::kScheduler, SourceId::kFairShare,
                                                SourceId::kLicenses};

// One of those. It keeps a reference to its runner.
Source OptionalSource(SourceId id, CommandRunner& runner);

}  // namespace slurmlens::collect
