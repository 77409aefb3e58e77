#pragma once

// What holds a waiting job back, and what its owner can do about it.

#include <string>

#include "fit/search/search.h"

namespace slurmlens::fit {

// Whether Slurm's reason for a waiting job can be a limit.
bool MayBeBlockedByLimit(const Job& job);

// The limit that such a job would break. It takes microseconds.
std::optional<Rejection> FindBlockingLimit(const Inventory& inventory, const LimitUse* use,
                                           const Job& job);

struct Advice {
  std::optional<Rejection> blocker;
  bool never = false;   // It will not start unless it is changed.
  std::string command;  // The smallest change that starts it now. Empty if none was found.
};

// Whether it is a job that Advise can say something of.
bool IsAdvisable(const Job& job);

// `context.job` is the job, and `context.submitter` its owner.
Advice Advise(const FitContext& context);

}  // namespace slurmlens::fit
