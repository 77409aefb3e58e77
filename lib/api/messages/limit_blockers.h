#pragma once

#include "fit/rules/rule.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

void FillLimit(const fit::AppliedLimit& limit, std::optional<uint64_t> used, v1::Limit& out);

// A Disclosure must have been applied to `rejection`. `to_owner` and `request` are as for
// fit::DescribeRejection. Returns the message with its marks, for use in other sentences.
std::string FillBlocker(const fit::Rejection& rejection, bool to_owner, const fit::Request* request,
                        v1::Blocker& out);

}  // namespace slurmlens::api
