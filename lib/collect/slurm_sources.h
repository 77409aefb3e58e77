#pragma once

// The sources that run Slurm's commands. Each keeps a reference to its runner.

#include <string>

#include "collect/command.h"
#include "collect/source.h"

namespace slurmlens::collect {

Source NodesSource(CommandRunner& runner);
Source JobsSource(CommandRunner& runner);
Source LayoutSource(CommandRunner& runner);

// The `squeue` command that slurm::SqueueReader reads. `version` is Slurm's, if known.
Command SqueueCommand(std::string_view version = {});

}  // namespace slurmlens::collect
