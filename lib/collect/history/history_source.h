#pragma once

#include "collect/history/recorder.h"
#include "collect/sources/source.h"

namespace slurmlens::collect {

// Asks `sacct` for the causes that runs lack, and for the runs that ended in the history's gaps,
// the latest first and a bounded piece at a time. It runs no command while nothing is missing.
SourceCommand FillHistoryCommand(std::shared_ptr<Recorder> recorder, const GpuGres& gpu_gres);

}  // namespace slurmlens::collect
