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

}  // namespace slurmlens::capture
