#pragma once

#include <vector>

#include "collect/command.h"
#include "collect/lookups.h"

namespace slurmlens::collect {

// Runs the one command that answers a batch of questions of one kind. A job that Slurm does not
// know is no failure. For kAccounting, NOT_FOUND means that the site has none.
Finding RunLookup(CommandRunner& runner, const std::vector<Question>& batch);

}  // namespace slurmlens::collect
