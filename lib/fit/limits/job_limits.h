#pragma once

// Which limits hold for a job, and what the job counts towards each.
//
// Slurm takes a limit from the first of these that sets it: the partition's QOS, the job's QOS,
// the user's association. OverPartQOS swaps the first two. A group limit that no QOS sets holds at
// each level of the account tree. A partition's own limits hold besides.

#include <optional>
#include <span>
#include <vector>

#include "fit/state/inventory.h"
#include "model/site/counted_list.h"

namespace slurmlens::fit {

// Where a job is sent, and whom it is charged to.
struct Charge {
  const PartitionPolicy* partition = nullptr;
  const Qos* qos = nullptr;  // Null if it is unknown, as is the next.
  const Association* association = nullptr;
  std::string_view user;
  std::string_view account;
};

struct AppliedLimit {
  const Limit* limit = nullptr;
  uint64_t value = 0;  // After LimitFactor or Relative.
  // One of these has set it.
  const Qos* qos = nullptr;
  const Association* association = nullptr;
  const PartitionPolicy* partition = nullptr;  // Beside `qos` for a partition's QOS.
  const Qos* scaled_by = nullptr;  // The QOS whose LimitFactor an association's limit has.
  std::string_view member;         // For a QOS's limit per user or account: which one.

  const LimitRule& rule() const { return *limit->rule; }
  const Resource& resource() const { return limit->resource; }
  bool IsSame(const AppliedLimit& other) const {
    return limit == other.limit && member == other.member && value == other.value;
  }
};

// In the order in which Slurm tries them.
std::vector<AppliedLimit> LimitsOn(const Inventory& inventory, const Charge& charge);

// Whether a limit that stops a job with `qos` is sure to stop it with `other` too.
bool HoldsAlike(const AppliedLimit& limit, const Qos* qos, const Qos* other);

// A job's TRES, over all its nodes.
struct Tres {
  uint64_t cpus = 0;
  uint64_t memory = 0;
  uint64_t nodes = 0;
  uint64_t billing = 0;
  uint64_t shards = 0;
  uint64_t gpus = 0;
  std::string_view gres;  // That of the GPUs.
  absl::InlinedVector<TypedGpus, 1> typed_gpus;
  std::span<const CountedItem> other_gres;  // On each node. Only of a request, as is the next.
  std::span<const CountedItem> licenses;

  static Tres Of(const Job& job);

  // Nothing for a resource that the queue does not show, such as a licence.
  std::optional<uint64_t> Count(const Resource& resource) const;
};

// What the partition's TRESBillingWeights make of the rest of `tres`.
uint64_t BillingOf(const Policy& policy, const PartitionPolicy& partition, const Tres& tres);

// The time limit of a job that names none, and the longest that any limit lets it name.
struct TimeLimits {
  int64_t by_default = kNoEnd;
  int64_t longest = kNoEnd;
};

TimeLimits TimeLimitsOf(const Charge& charge, std::span<const AppliedLimit> limits,
                        const Tres& tres);

// Whether `sbatch` refuses a job that exceeds a limit by itself, where it would otherwise wait.
bool DeniesOnLimit(const Charge& charge);

}  // namespace slurmlens::fit
