#pragma once

#include "jobs/resolve.h"

namespace slurmlens::jobs {

// What the records of one job used, as far as the caller may see it. It comes from the history, or
// else from the steps that `detail` has looked up.
class JobUses {
 public:
  // `context` must outlive it.
  JobUses(const Context& context, const Resolved& resolved);

  std::optional<GatheredUse> GatheredOf(const Job& job) const;
  // Null if there are none.
  const SampledUse* SampledOf(const Job& job) const;

 private:
  using RunId = std::pair<uint32_t, UnixTime>;  // Its raw id and its end.

  const Context& context_;
  absl::flat_hash_map<RunId, GatheredUse> gathered_;
  absl::flat_hash_map<RunId, SampledUse> sampled_;
};

}  // namespace slurmlens::jobs
