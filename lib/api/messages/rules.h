#pragma once

// The age of the rules: the controller's settings, reservations, partitions and limits. Limits are
// read again only while calls use them.

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// For an answer that rests on the rules. Returns NotYet for a short while if the limits are over a
// minute old and are being read. Marks `snapshot` stale if any rule is still too old.
Outcome<> RequireFreshRules(const Context& context, v1::Snapshot& snapshot);

// When the oldest of them was read. Nothing if none has been.
std::optional<WallTime> RulesReadAt(const Context& context);

}  // namespace slurmlens::api
