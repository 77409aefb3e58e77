#pragma once

// Where a job fits now. Results point into the pools' data.

#include <optional>
#include <string>
#include <vector>

#include "usage/fit_rooms.h"

namespace slurmlens::usage {

struct Wish {
  Size size;
  uint64_t nodes = 1;
  std::string_view gpu_model;  // Empty means any one.
  std::string_view partition;  // Empty means any.

  bool AcceptsModel(const Pool& pool) const;
  bool AcceptsPartition(const Pool& pool) const;
};

struct Fit {
  const Pool* pool;
  std::vector<const NodeUsage*> nodes;  // As many as wished for, tightest first.
  size_t matching_nodes = 0;
  // To ask Slurm for. As wished, or all that is idle where the default is a whole node's.
  uint64_t memory_bytes = 0;
};

// The tightest fit of each partition, tightest first. A fit is tighter if it leaves fewer GPUs
// idle on its nodes, then fewer CPUs, then less memory.
std::vector<Fit> FindFits(std::span<const Pool> pools, const Wish& wish);

// The wish that fits and keeps most of `wish`, which does not fit.
std::optional<std::pair<Wish, Fit>> FindNearest(std::span<const Pool> pools, const Wish& wish);

// How many of a pool's nodes have room for `size`.
size_t CountRooms(const Pool& pool, const Size& size);

}  // namespace slurmlens::usage
