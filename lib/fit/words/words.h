#pragma once

// Offers in sentences, with the marks of base/mentions.h. Each rule has its own words.

#include <string>

#include "fit/search/costs.h"
#include "fit/search/unchecked.h"

namespace slurmlens::fit {

// "2 nodes with 8 a100 GPUs each, in partition research, on a100-01 and a100-02".
std::string DescribeOffer(const Inventory& inventory, const Request& request, const Offer& offer);

// Sentences on how it starts, what it costs, and what its flags add. It may be empty.
std::string DescribeTerms(const FitContext& context, const Request& request, const Offer& offer,
                          std::span<const Cost> costs);

// A clause that says why an answer has "should". There must be a phrase.
std::string DescribeUnchecked(const Unchecked& unchecked);

}  // namespace slurmlens::fit
