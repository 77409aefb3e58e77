#pragma once

#include <map>
#include <string>

#include "options/options.h"

namespace slurmlens::capture {

struct Recordings {
  std::map<std::string, std::string> files;    // By their names in a replay folder.
  std::map<std::string, std::string> missing;  // Likewise: why each could not be made.
  Snapshot snapshot;                           // What the daemon reads from them.
};

// Runs every command that a replay folder can answer, once, and keeps what each printed.
Recordings RecordCluster(const Options& options);

// For how long back finished jobs are recorded. One command must print them all, which it could not
// for the months that a state folder holds.
inline Duration RecordedTime(const Options& options) {
  const collect::HistorySettings& history = options.sources.history;
  return history.state_dir.empty() ? history.limits.max_age
                                   : std::min(history.limits.max_age, HistoryLimits().max_age);
}

}  // namespace slurmlens::capture
