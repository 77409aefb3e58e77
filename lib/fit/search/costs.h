#pragma once

// What a job gives up by taking an offer, or makes others give up.

#include "fit/job/attempt.h"

namespace slurmlens::fit {

struct Cost {
  std::string_view kind;  // For programs, as are the two amounts.
  std::string sentence;   // With the marks of base/mentions.h.
  std::optional<uint64_t> asked;
  std::optional<uint64_t> offered;
};

// `asked` is what the job asks for without the offer.
std::vector<Cost> CostsOf(const FitContext& context, const Request& asked, const Offer& offer);

}  // namespace slurmlens::fit
