#pragma once

// Up to 22.05, Slurm lists no cloud node that is powered down, but it describes one that is asked
// for by name.

#include "collect/sources/source.h"

namespace slurmlens::collect {

// Each costs two RPCs.
inline constexpr size_t kMaxHiddenNodesAsked = 4;

// Of the nodes that partitions name and the layout lacks, asks for one of each kind and takes the
// others to be like it. Nodes are of a kind if they share their partitions and, but for digits,
// their name. It runs nothing where Slurm hides no node.
SourceCommand HiddenNodesCommand(const GpuGres& gpu_gres);

}  // namespace slurmlens::collect
