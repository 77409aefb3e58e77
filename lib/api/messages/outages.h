#pragma once

#include "call/context.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// A node's last outages that had not ended by `since`. The caller must be allowed to see nodes.
void AddOutages(const Context& context, std::string_view node, UnixTime since,
                google::protobuf::RepeatedPtrField<v1::Outage>& out);

}  // namespace slurmlens::api
