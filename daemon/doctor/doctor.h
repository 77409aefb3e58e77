#pragma once

#include "options/command_line.h"

namespace slurmlens::doctor {

// --doctor: tries the configuration, each source and each address once, and prints what it finds.
// Returns the exit code. If a step hangs, it ends the process itself within 15 s.
int Examine(const CommandLine& line);

}  // namespace slurmlens::doctor
