#pragma once

#include <string>
#include <vector>

#include "fit/search/answer.h"

namespace slurmlens::fit {

// What an answer could not take into account, as phrases.
std::vector<std::string> Unchecked(const FitContext& context, const Request& request,
                                   const Answer& answer);

// Whether the limits of QOS and of the user's associations have all been read.
bool KnowsLimits(usage::DataView data, bool knows_associations);

}  // namespace slurmlens::fit
