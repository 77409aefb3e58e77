#pragma once

// What holds a waiting job back, and what its owner can do about it.

#include <string>

#include "fit/search/costs.h"
#include "fit/search/unchecked.h"

namespace slurmlens::fit {

// Whether Slurm's reason for a waiting job can be a limit.
bool MayBeBlockedByLimit(const Job& job);

// The limit that such a job would break. It takes microseconds.
std::optional<Rejection> FindBlockingLimit(const Inventory& inventory, const LimitUse* use,
                                           const Job& job, const Disclosure& disclosure);

// What the rules say of a waiting job as it is.
struct Prospect {
  bool fits = false;   // Slurm should give it idle nodes in its next pass.
  bool never = false;  // It will not start unless it is changed.
  std::optional<PlannedStart> start;
  uint64_t tasks_at_once = 0;  // Only of an array's task or remainder that has a start.
};

struct Advice : Prospect {
  Rejections blockers;      // Where it comes nearest to starting.
  std::string command;      // The smallest change that starts it now. Empty if none was found.
  std::vector<Cost> costs;  // Of that change, as is the next.
  Unchecked unchecked;
};

// Whether `squeue` shows enough of it, and then whether a change could help too.
bool CanBeAssessed(const Job& job);
bool IsAdvisable(const Job& job);

// For these two, `context.job` is the job, and `context.submitter` its owner.
Prospect Assess(const FitContext& context);
Advice Advise(const FitContext& context);

}  // namespace slurmlens::fit
