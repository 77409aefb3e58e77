#pragma once

#include "options/options.h"

namespace slurmlens {

// Adds to `options.warnings` the settings that are allowed but are unlikely to be meant.
void AddWarnings(Options& options);

}  // namespace slurmlens
