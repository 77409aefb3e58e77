#pragma once

#include <string>

#include "collect/command.h"
#include "collect/source.h"

namespace slurmlens::collect {

// The source of --write-cache: saves `sinfo --json`, with and without -N, in `folder`. A file is
// replaced in one step, and only by output that reads as a cluster. Keeps a reference to `runner`.
Source CacheWriterSource(std::string folder, CommandRunner& runner);

}  // namespace slurmlens::collect
