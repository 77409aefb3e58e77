#pragma once

// A backfill pass tries only so many jobs of one user, association or partition, and skips the
// rest.

#include "fit/state/policy.h"

namespace slurmlens::fit {

class BackfillCaps {
 public:
  struct Owner {
    std::string_view user;
    std::string_view account;
  };

  explicit BackfillCaps(const Policy& policy)
      : policy_(policy), config_(policy.scheduling().backfill) {}

  // Takes the jobs in the queue's order. Returns how many of the `wanted` tries the pass makes.
  uint32_t Try(const Rank& rank, Owner owner, uint32_t wanted);

  // The setting by which the pass skips a job of this rank, or nothing.
  std::string_view CapReached(const Rank& rank, Owner owner) const;

 private:
  struct Tries {
    Rank last;
    uint32_t count = 0;
  };
  using GroupKey = std::tuple<const PartitionPolicy*, std::string_view, std::string_view>;
  struct Cap {
    std::string_view name;
    uint32_t most;
    GroupKey group;
  };

  std::array<Cap, 4> CapsOn(const Rank& rank, Owner owner) const;

  const Policy& policy_;
  const BackfillConfig& config_;
  std::array<absl::flat_hash_map<GroupKey, Tries>, 4> tries_;  // For each cap.
};

}  // namespace slurmlens::fit
