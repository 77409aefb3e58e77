#pragma once

// What was not checked, as far as it could change one answer.

#include <string>
#include <vector>

#include "fit/search/answer.h"

namespace slurmlens::fit {

struct Unchecked {
  void Add(std::string phrase);
  void Add(const Unchecked& other);

  std::vector<std::string> phrases;
  bool may_loosen = false;      // The job may start although the rules say that it never can.
  bool may_be_refused = false;  // By something that `sbatch --test-only` would show.
};

// What may yet hold the job or refuse it.
Unchecked UncheckedOfOffer(const FitContext& context, const Request& request, const Offer& offer);

// What may let it start after all. `rejections` are of `submissions`, the most telling first.
Unchecked UncheckedOfRefusal(const Search& search, const Request& request,
                             std::span<const Submission> submissions,
                             std::span<const Rejection> rejections);

// All of the site's settings that the fit does not judge.
std::vector<std::string> UncheckedOfSite(usage::DataView data);

// Whether the limits of QOS and of the user's associations have all been read.
bool KnowsLimits(usage::DataView data, bool knows_associations);

}  // namespace slurmlens::fit
