#pragma once

// The commands of --read-cache. A file is parsed again only when it has changed.

#include <string>

#include "collect/sources/source.h"

namespace slurmlens::collect {

// Each reads its file in `folder`, and runs `command` while there is none. With no folder it is
// `command` itself.
SourceCommand CachedNodesOr(const std::string& folder, const GpuGres& gpu_gres,
                            SourceCommand command);
SourceCommand CachedJobsOr(const std::string& folder, const GpuGres& gpu_gres,
                           SourceCommand command);

}  // namespace slurmlens::collect
