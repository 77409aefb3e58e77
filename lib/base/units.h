#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace slurmlens {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;

using Duration = std::chrono::steady_clock::duration;
// A point on the monotonic clock. Ages and schedules use it, so the wall clock may jump.
using Tick = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::system_clock::time_point;
// Seconds since 1970, as Slurm gives them.
using UnixTime = uint32_t;

// One instant on both clocks.
struct Moment {
  Tick tick;
  WallTime wall;
};

inline double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// Reads "1.50T" or "8" with suffixes K to P as powers of 1,024, in any case and with an optional
// "B" or "iB". A bare number is multiplied by `unit`.
std::optional<uint64_t> ParseScaled(std::string_view text, uint64_t unit = 1);

// "500M", "1.5T": at most one decimal, rounded down so that free memory is never overstated.
std::string FormatBytes(uint64_t bytes);

// The two largest units: "45s", "3m 20s", "2d 4h".
std::string FormatSeconds(uint64_t seconds);

// RFC 3339 in UTC, to the second.
std::string FormatUnixTime(int64_t seconds);

inline UnixTime ToUnixTime(WallTime time) {
  return std::clamp<int64_t>(std::chrono::system_clock::to_time_t(time), 0, UINT32_MAX);
}

// Reads "30s", "1.5h", "2d" or "100ms", from 1 ms to a year. A bare number is seconds.
std::optional<Duration> ParsePeriod(std::string_view text);

// Reads a whole number of one unit as seconds: "2days" or "3 weeks". Any start of the unit's name
// will do.
std::optional<int64_t> ParseCountOfTimeUnit(std::string_view text);

// Reads Slurm's "M", "M:S", "H:M:S", "D-H", "D-H:M" or "D-H:M:S" as seconds. Words such as
// UNLIMITED have no number.
std::optional<uint32_t> ParseTimeLimit(std::string_view text);

}  // namespace slurmlens
