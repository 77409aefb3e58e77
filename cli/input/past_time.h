#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "flags/flags.h"

namespace slurmlens::cli {

// Reads a time as people name one that has passed: "90m" or "2d" ago, "now-2days" as `sacct` has
// it, "today", "yesterday", "18:00", "2027-01-05" or "2027-01-05T18:00". Those are in the local
// time zone, unless they end as RFC 3339 does. Both times are in seconds since 1970.
// The result is kept within the years 1970 to 9999.
std::optional<int64_t> ParsePastTime(std::string_view text, int64_t now);

// The text is kept, since with --watch "1h" means another time at each reading.
FlagReader PastTimeReader(std::string& target);

}  // namespace slurmlens::cli
