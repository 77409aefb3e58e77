#pragma once

#include <vector>

#include "collect/command.h"
#include "collect/lookups.h"

namespace slurmlens::collect {

// What lookups need to know of the site.
struct LookupSettings {
  GpuGres gpu_gres;
  int release = 0;  // Of Slurm's commands, as 2605. 0 if it is not known.
};

// Runs the one command that looks up a batch of keys of one kind. A job that Slurm does not
// know is no failure. For kAccounting, NOT_FOUND means that the site has none.
LookupResult RunLookup(CommandRunner& runner, const std::vector<LookupKey>& batch,
                       const LookupSettings& settings = {});

}  // namespace slurmlens::collect
