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

struct Advice {
  Rejections blockers;      // Where it comes nearest to starting.
  bool never = false;       // It will not start unless it is changed.
  std::string command;      // The smallest change that starts it now. Empty if none was found.
  std::vector<Cost> costs;  // Of that change, as is the next.
  Unchecked unchecked;
};

// Whether it is a job that Advise can say something of.
bool IsAdvisable(const Job& job);

// `context.job` is the job, and `context.submitter` its owner.
Advice Advise(const FitContext& context);

}  // namespace slurmlens::fit
