#pragma once

// What becomes of a request if nothing is added to it: in the default partition, account and QOS,
// unless it names others.

#include "fit/search/search.h"

namespace slurmlens::fit {

struct AsWritten {
  bool starts = false;
  const Submission* submission = nullptr;  // Null if Slurm would refuse to take it there.
  // If it does not start, and there is a submission. With neither, it lacks only flags.
  std::optional<Rejection> rejection;
};

// `submissions` are the request's.
AsWritten JudgeAsWritten(Search& search, const Request& request,
                         std::span<const Submission> submissions);

// The flags of `offer` that the request does not already have.
std::vector<std::string> FlagsChanged(const Inventory& inventory, const Request& request,
                                      const AsWritten& written, const Offer& offer);

}  // namespace slurmlens::fit
