#pragma once

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Says why the history is whole from a later time than it could be.
void WarnOfGaps(const Context& context, v1::Snapshot& out);

}  // namespace slurmlens::api
