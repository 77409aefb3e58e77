#pragma once

#include "display/facts.h"

namespace slurmlens::cli {

void AddOutages(const google::protobuf::RepeatedPtrField<v1::Outage>& outages, Facts& facts);
Lines DescribeFailingNodes(const v1::ListFailingNodesResponse& reply, const Style& style);

}  // namespace slurmlens::cli
