#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens {

inline constexpr size_t kMaxHosts = 131072;
inline constexpr size_t kMaxHostLength = 255;

// Expands Slurm's compressed host syntax: "a[08-10],b" is a08, a09, a10, b.
// Keeps order and zero padding. Fails with INVALID_ARGUMENT on bad syntax, more than kMaxHosts
// names, or a name longer than kMaxHostLength.
absl::StatusOr<std::vector<std::string>> ExpandHostlist(std::string_view hostlist);

// Expands a list of numbers such as "0,2-3", under the same limit.
absl::StatusOr<std::vector<uint32_t>> ExpandRanges(std::string_view list);

}  // namespace slurmlens
