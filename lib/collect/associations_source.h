#pragma once

#include "collect/command.h"
#include "collect/source.h"

namespace slurmlens::collect {

// Reads Snapshot::accounting with `sacctmgr`. Absent without slurmdbd or without that program.
// The runner must outlive the source.
Source AssociationsSource(CommandRunner& runner);

}  // namespace slurmlens::collect
