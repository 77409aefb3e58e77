#pragma once

#include "fit/placement/node_cache.h"

namespace slurmlens::fit {

// The limits and the time limit of one attempt.
class JobTerms {
 public:
  // `counted_in` is as in Demand. The arguments must outlive it.
  JobTerms(const FitContext& context, const Request& request, const Attempt& attempt,
           const Hardware& hardware, std::span<const AppliedLimit> counted_in);

  const std::vector<AppliedLimit>& limits() const { return limits_; }
  // The time limit that it has, and the least to which Slurm may cut that.
  int64_t seconds() const { return seconds_; }
  int64_t least_seconds() const { return least_seconds_; }
  // Whether it must name that time limit, as Slurm's default would exceed a limit.
  bool must_name_time() const { return must_name_time_; }

  std::vector<BrokenLimit> BrokenBy(Demand demand) const;

 private:
  const FitContext& context_;
  const Charge& charge_;
  const std::span<const AppliedLimit> counted_in_;
  const std::vector<AppliedLimit> limits_;
  int64_t seconds_;
  int64_t least_seconds_ = 0;
  bool must_name_time_ = false;
};

}  // namespace slurmlens::fit
