#pragma once

// Jobs as messages.

#include "api/context.h"
#include "slurmlens/v1/job.pb.h"
#include "usage/description.h"

namespace slurmlens::api {

// One record, as lists have it.
void Fill(const Context& context, const Job& job, WallTime observed, v1::Job& out);

// The answer to an id, with its members.
void Fill(const Context& context, const usage::Description& description, WallTime observed,
          v1::Job& out);

}  // namespace slurmlens::api
