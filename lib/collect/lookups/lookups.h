#pragma once

// Lookups in Slurm or the system, run on demand. Nothing here blocks: request one, and call Find
// again when a lookup has ended. Thread-safe.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/outcome.h"
#include "model/jobs/job_detail.h"
#include "model/jobs/priority.h"
#include "model/site/statistics.h"
#include "usage/counting/job_index.h"

namespace slurmlens::collect {

struct LookupKey {
  // The number of kUserQueue is a uid. The last two are about the whole cluster, and have none.
  enum class Kind : uint8_t {
    kQueue,
    kUserQueue,
    kAccounting,
    kSteps,
    kPlacements,
    kPriorities,
    kFairShares
  };

  static constexpr uint32_t kAllTasks = UINT32_MAX;

  Kind kind = Kind::kQueue;
  uint32_t number = 0;  // An array's or heterogeneous job's own number asks for all its members.
  uint32_t task = kAllTasks;

  auto operator<=>(const LookupKey&) const = default;
};

// Whether Slurm's commands take this number. A lookup of any other finds nothing.
bool CanLookUp(uint32_t number);

// How many job records a lookup makes Slurm send, as far as the snapshot tells.
struct LookupSize {
  size_t alone = 1;
  size_t in_batch = 1;  // Given several ids, `squeue` fetches the whole queue.
};

// A command counts once against the budget for each so many records.
inline constexpr size_t kRecordsPerCommand = 2000;

// What one command said. It may be about other jobs too.
struct LookupResult {
  Moment observed;  // When the command began.
  absl::Status status;
  std::optional<usage::JobIndex> jobs;  // For the queue and kAccounting.
  std::vector<Step> steps;              // For kAccounting and kSteps.
  PlacementTable placements;
  PriorityTable priorities;
  FairShares fair_shares;
};

class PolledJob;

class JobLookups {
 public:
  virtual ~JobLookups() = default;

  // The latest result, however old, or null.
  virtual std::shared_ptr<const LookupResult> Find(const LookupKey& key) = 0;
  // Requests a new lookup, unless one that began at `since` or later has ended since Find was
  // called. The request expires unless it is repeated every second or so. Fails with
  // RESOURCE_EXHAUSTED if this client has too many open.
  virtual absl::Status Ask(uint64_t client, const LookupKey& key, LookupSize size, Tick since) = 0;
  // The job is polled for as long as anyone keeps the result.
  virtual std::shared_ptr<PolledJob> Poll(const JobId& id) = 0;
  // The same for all the jobs of a user. What changes becomes events.
  virtual std::shared_ptr<const void> PollUser(uint32_t uid) = 0;
};

class GroupLookups {
 public:
  virtual ~GroupLookups() = default;

  // A user's gids, primary included; NOT_FOUND if the system knows no such user. NotYet if they
  // are not known, and then they are looked up. A recording may have groups' names instead.
  virtual Outcome<std::vector<std::string>> Find(const std::string& user) = 0;
  // The same for the gid of each of these groups, which is empty for one that does not exist.
  virtual Outcome<std::vector<std::string>> FindGids(const std::vector<std::string>& groups) = 0;
  // The same for the name of a uid, as a list of one.
  virtual Outcome<std::vector<std::string>> FindName(uint32_t uid) = 0;
  // The same for the uid of a name, which is never taken for a number.
  virtual Outcome<uint32_t> FindUid(const std::string& user) = 0;
};

}  // namespace slurmlens::collect
