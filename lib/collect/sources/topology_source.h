#pragma once

#include "collect/sources/source.h"

namespace slurmlens::collect {

inline constexpr size_t kMaxTopologiesRead = 4;

// Reads the default topology, and those that partitions name. It runs no command where the
// configuration shows that there is none.
SourceCommand TopologiesCommand();

}  // namespace slurmlens::collect
