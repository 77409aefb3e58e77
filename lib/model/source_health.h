#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/units.h"
#include "model/skipped.h"

namespace slurmlens {

enum class Freshness : uint8_t { kNever, kFresh, kStale, kWithdrawn };

// When a command runs, besides with its source.
enum class Pace : uint8_t {
  kOfSource,
  kRules,  // Every Timing::rules_period: what it reads must count within two intervals.
  kLimits  // Every Timing::limits_period, but only while someone asks.
};

// One command of a source. It has its own last good data, which ages by itself.
struct CommandHealth {
  std::string_view name;
  bool optional = false;  // Its source is up without it.
  Pace pace = Pace::kOfSource;
  bool absent = false;      // This site or machine has no such thing.
  absl::Status status;      // Of the last attempt. DATA_LOSS may quote what Slurm printed.
  bool unanswered = false;  // That timed out, or did not reach the controller.
  // When the data was true at the latest: the start of the run, or the time that the data bears.
  std::optional<Moment> collected;
  std::optional<WallTime> dated;  // That time, even if it has not come yet.
  bool is_from_future = false;    // Its age is unknown, and counts from when it was first seen.
  bool from_cache = false;
  bool is_public =
      false;  // As is a file that every account can read. PrivateData does not hide it.
  Freshness freshness = Freshness::kNever;
  Skipped skipped;

  bool failed() const { return !status.ok() && !absent; }
};

struct SourceHealth {
  std::string_view name;
  bool enabled = false;          // Configured to run.
  bool gates_readiness = false;  // The daemon is not ready until it has been tried.
  std::vector<CommandHealth> commands;

  // These sum up the commands that are not optional.
  bool absent = false;
  bool from_cache = false;
  bool is_public = false;
  absl::Status status;                      // The first failure.
  std::optional<Moment> collected;          // The oldest.
  Freshness freshness = Freshness::kNever;  // Withdrawn only when all are.
  Skipped skipped;

  std::optional<WallTime> last_attempt;
  Duration duration{};
  std::array<Duration, 3> recent_durations{};  // Of whole runs that read something, latest first.
  Duration configured_period{};
  Duration period{};  // Longer than that while the source is slow.
  uint64_t runs = 0;
  uint64_t failures = 0;

  bool up() const { return runs > 0 && status.ok(); }
  bool served() const { return freshness == Freshness::kFresh || freshness == Freshness::kStale; }
};

}  // namespace slurmlens
