#pragma once

// The lists that `sbatch --gres` and `--licenses` take, and that `squeue` repeats.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens {

struct CountedItem {
  std::string name;
  std::string type;  // May be empty.
  uint64_t count = 1;

  // Whether it is a part of a GPU.
  bool is_shared() const { return name == "shard" || name == "mps"; }
};

// Reads "gpu:a100:2,scratch:1T,fpga", also with "gres/" or "gres:" before an item.
absl::StatusOr<std::vector<CountedItem>> ParseCountedList(std::string_view text);

}  // namespace slurmlens
