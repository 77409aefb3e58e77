#pragma once

#include <vector>

#include "collect/command.h"
#include "collect/lookups.h"

namespace slurmlens::collect {

// Runs the one command that looks up a batch of keys of one kind. A job that Slurm does not
// know is no failure. For kAccounting, NOT_FOUND means that the site has none.
LookupResult RunLookup(CommandRunner& runner, const std::vector<LookupKey>& batch);

}  // namespace slurmlens::collect
