#pragma once

#include "display/words.h"
#include "terminal/table.h"

namespace slurmlens::cli {

// As the queue, or as the members of one job.
Lines JobTable(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style);

Color ColorOfPhase(std::string_view phase);

}  // namespace slurmlens::cli
