#pragma once

// Offers and rejections in sentences. They tell only what a rejection holds, which a Disclosure has
// already been applied to.

#include <string>

#include "fit/search/answer.h"

namespace slurmlens::fit {

// The sentences have the marks of base/mentions.h.

// "2 nodes with 8 a100 GPUs each, in partition research, on a100-01 and a100-02".
std::string DescribeOffer(const Inventory& inventory, const Offer& offer);

// Sentences on how it starts, and on what its flags add. Empty if there is nothing to say.
std::string DescribeTerms(const FitContext& context, const Offer& offer);

// The rule's name for programs: Slurm's word for a limit, or one such as "Resources".
std::string_view RuleOf(const Rejection& rejection);

// One or two sentences. `to_owner` says "You" for the job's user. `request` may be null.
std::string DescribeRejection(const Rejection& rejection, bool to_owner,
                              const Request* request = nullptr);

}  // namespace slurmlens::fit
