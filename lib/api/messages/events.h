#pragma once

#include "call/context.h"
#include "model/event.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// An event's job in the state that the event put it in, as its run may have gone on since.
JobRun JobAtEvent(const Event& event);

// The context must have a database.
void Fill(const Context& context, const Event& event, v1::Event& out);

}  // namespace slurmlens::api
