#pragma once

// What the queue uses of each limit.

#include <optional>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "fit/limits/job_limits.h"

namespace slurmlens::fit {

struct Use {
  uint64_t used = 0;
  // The running jobs that count, by their end. Each is with what is free once it has ended.
  std::vector<std::pair<const Job*, uint64_t>> jobs;
  NodeSet nodes;  // Only for a limit on nodes, which counts each once.
};

// Immutable. It points into the analysis, which must have a cluster and a queue.
class LimitUse {
 public:
  // Made on first demand, for a time up to usage::kTableStep before `now`.
  static std::shared_ptr<const LimitUse> Of(usage::DataView data, int64_t now);

  LimitUse(usage::DataView data, int64_t now);

  // For GrpTRESMins and GrpWall, what running jobs are yet to use. Null for a limit on one job,
  // and for a resource that the queue does not show.
  const Use* Find(const AppliedLimit& limit) const;

 private:
  // With the member in lower case, as accounting has it.
  using Key = std::pair<const Limit*, std::string>;

  std::vector<Key> KeysOf(const Job& job) const;
  // What one running job adds to a limit's use.
  uint64_t AmountOf(const Job& job, const Limit& limit) const;
  void Add(const Job& job, const Limit& limit, Use& use) const;

  const Inventory& inventory_;
  const int64_t now_;
  Use unused_;
  absl::node_hash_map<Key, Use> uses_;
};

// What the controller has on record for a GrpTRESMins or GrpWall. Nothing if it is not known.
std::optional<uint64_t> SpentOf(const Policy& policy, const AppliedLimit& limit);

}  // namespace slurmlens::fit
