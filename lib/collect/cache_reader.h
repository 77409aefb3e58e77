#pragma once

// The sources of --read-cache. A file is parsed again only when it has changed.

#include <atomic>
#include <string>

#include "collect/source.h"

namespace slurmlens::collect {

// Each reads its file in `folder`, and runs `command` while there is none. Each keeps a reference
// to `stopping`, and gives up a long file once that is set.
Source CachedNodesSource(const std::string& folder, Source command,
                         const std::atomic<bool>& stopping);
Source CachedJobsSource(const std::string& folder, Source command,
                        const std::atomic<bool>& stopping);

// `source`, but absent rather than down where its command is not installed.
Source AbsentWithoutCommand(Source source);

}  // namespace slurmlens::collect
