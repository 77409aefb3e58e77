#pragma once

// Waiting jobs' priorities, as `sprio` divides them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slurmlens {

enum class PriorityFactor : uint8_t {
  kAge,
  kAssociation,
  kFairShare,
  kJobSize,
  kPartition,
  kQos,
  kTres,
  kSite,
  kNice,  // It is taken off.
  kCount
};

// Of one job in one of its partitions.
struct JobPriority {
  int64_t operator[](PriorityFactor factor) const { return points[static_cast<size_t>(factor)]; }

  uint32_t raw_id = 0;
  std::string partition;
  int64_t total = 0;
  // With their weights. All are 0 if an admin has set the total.
  std::array<int64_t, static_cast<size_t>(PriorityFactor::kCount)> points{};
};

struct PriorityTable {
  std::span<const JobPriority> Of(uint32_t raw_id) const {
    return {std::ranges::lower_bound(rows, raw_id, {}, &JobPriority::raw_id),
            std::ranges::upper_bound(rows, raw_id, {}, &JobPriority::raw_id)};
  }

  std::vector<JobPriority> rows;  // By raw id.
};

}  // namespace slurmlens
