#pragma once

#include "options/command_line.h"

namespace slurmlens::capture {

// --capture: records the cluster in a folder that --replay serves. Returns the exit code.
int WriteFolder(const CommandLine& line, const Options& options);

}  // namespace slurmlens::capture
