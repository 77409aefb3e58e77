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

void AddWarning(WarningCode code, std::string_view message, v1::Snapshot& out);

// To the millisecond.
void SetTime(WallTime time, google::protobuf::Timestamp& out);

}  // namespace slurmlens::api
