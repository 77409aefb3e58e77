#pragma once

#include "display/facts.h"

namespace slurmlens::cli {

void AddOutages(const google::protobuf::RepeatedPtrField<v1::Outage>& outages, Facts& facts);
// As `sinfo -R`, and then the nodes by status.
Lines DescribeReasons(const v1::ListNodeReasonsResponse& reply, const Style& style);
Lines DescribeFailingNodes(const v1::ListFailingNodesResponse& reply, const Style& style);

}  // namespace slurmlens::cli
