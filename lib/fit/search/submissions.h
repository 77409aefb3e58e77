#pragma once

#include <vector>

#include "fit/search/search.h"

namespace slurmlens::fit {

// Those that the user has and the request allows, by partition, and in each the defaults first.
// Where they are very many, it gives a shortlist for the request's size.
std::vector<Submission> SubmissionsFor(Search& search, const Request& request);

// `request` without its partitions, account, QOS and reservation.
Request SentAnywhere(Request request);

}  // namespace slurmlens::fit
