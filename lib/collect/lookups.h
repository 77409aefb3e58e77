#pragma once

// Questions that are put to Slurm or the system on demand. Nothing here blocks: ask, and look
// again when told that something has been found. Thread-safe.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "model/job_detail.h"
#include "usage/job_index.h"

namespace slurmlens::collect {

struct Question {
  enum class Kind : uint8_t { kQueue, kAccounting, kSteps, kPlacements };

  Kind kind = Kind::kQueue;
  uint32_t number = 0;  // An array's or heterogeneous job's own number asks for all its members.

  auto operator<=>(const Question&) const = default;
};

// What one command said. It may be about other jobs too.
struct Finding {
  Moment observed;  // When the command began.
  absl::Status status;
  std::optional<usage::JobIndex> jobs;  // For kQueue and kAccounting.
  std::vector<Step> steps;              // For kAccounting and kSteps.
  PlacementTable placements;            // For kPlacements.
};

class JobLookups {
 public:
  virtual ~JobLookups() = default;

  // The latest finding, however old, or null.
  virtual std::shared_ptr<const Finding> Find(const Question& question) = 0;
  // Asks for a new finding. The question lapses unless it is repeated every second or so. Fails
  // with RESOURCE_EXHAUSTED if this client has too many open.
  virtual absl::Status Ask(uint64_t client, const Question& question) = 0;
};

class GroupLookups {
 public:
  virtual ~GroupLookups() = default;

  // A user's groups, primary included; NOT_FOUND if the system knows no such user. Nothing if
  // they are not known yet, and then they are looked up.
  virtual std::optional<absl::StatusOr<std::vector<std::string>>> Find(const std::string& user) = 0;
  // The same for the name of a uid, as a list of one.
  virtual std::optional<absl::StatusOr<std::vector<std::string>>> FindName(uint32_t uid) = 0;
};

}  // namespace slurmlens::collect
