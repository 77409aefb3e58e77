#pragma once

#include "call/context.h"
#include "model/warnings.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Which sources a reply is made from.
enum class Needs : uint8_t { kNodes, kJobs, kBoth, kLayout };

// Says how old a reply's data is, and what makes it less than exact.
void DescribeSnapshot(const Context& context, Needs needs, v1::Snapshot& out);

// Of one source that fails, is slow or skips records. `may_quote` lets it show such a record.
void WarnOfSource(const Context& context, SourceId id, bool may_quote, v1::Snapshot& out);

// If the history is not being saved, or has begun anew.
void WarnOfDatabase(const Context& context, v1::Snapshot& out);

void AddWarning(WarningCode code, std::string_view message, v1::Snapshot& out);

// To the millisecond.
void SetTime(WallTime time, google::protobuf::Timestamp& out);

// The age of the rules: the controller's settings, reservations, partitions and limits. Limits are
// read again only while calls use them.
// For an answer that rests on the rules. Returns NotYet for a short while if the limits are over a
// minute old and are being read. Marks `snapshot` stale if any rule is still too old.
Outcome<> RequireFreshRules(const Context& context, v1::Snapshot& snapshot);

// When the oldest of them was read. Nothing if none has been.
std::optional<WallTime> RulesReadAt(const Context& context);

}  // namespace slurmlens::api
