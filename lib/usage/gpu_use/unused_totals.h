#pragma once

#include <string_view>

#include "usage/gpu_use/gpu_use.h"

namespace slurmlens::usage {

// Unused GPUs by name. A name is there if any GPU of its jobs was measured. Names point into `use`.
struct UnusedTotals {
  absl::flat_hash_map<std::string_view, uint64_t> users;
  absl::flat_hash_map<std::string_view, uint64_t> accounts;
  // By the job's partition, and model.
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, uint64_t> partitions;
};

UnusedTotals SumUnused(const GpuUse& use);

}  // namespace slurmlens::usage
