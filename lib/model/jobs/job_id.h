#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace slurmlens {

// A job's id as people write it: "7", "14_5" or "17+1".
struct JobId {
  enum class Kind : uint8_t { kNumber, kArrayTask, kComponent };

  uint32_t number = 0;
  Kind kind = Kind::kNumber;
  uint32_t index = 0;  // Of the task or component.

  auto operator<=>(const JobId&) const = default;
};

std::string ToString(const JobId& id);

// Reads "7", "14_5" or "17+1". A space means "+", as query decoding makes it one. Accepts
// nothing else, so the result is safe to hand to a command.
absl::StatusOr<JobId> ParseJobId(std::string_view text);

// `squeue` exits on a larger number, whatever other ids it is given.
inline constexpr uint32_t kLargestIdForCommands = INT32_MAX;

struct StepId {
  JobId job;
  std::string_view step;  // "3" or "batch". Points into the input.
};

// Reads "13.1", "14_0.batch" or "1000+2.3".
absl::StatusOr<StepId> ParseStepId(std::string_view text);

}  // namespace slurmlens
