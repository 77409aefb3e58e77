#pragma once

#include "collect/history/recorder.h"
#include "collect/sources/source.h"

namespace slurmlens::collect {

// For the outages that had not ended by `since`.
Command NodeEventsCommand(UnixTime since);

// Copies the outages that accounting has into the history: all at first, and then the new ones.
SourceCommand PastOutagesCommand(std::shared_ptr<Recorder> recorder);

}  // namespace slurmlens::collect
