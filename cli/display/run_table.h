#pragma once

#include "slurmlens/v1/slurmlens.pb.h"
#include "terminal/styled_text.h"

namespace slurmlens::cli {

enum class RunsOf : uint8_t { kOneJob, kManyJobs };

// One line for each, after the titles.
Lines RunTable(const google::protobuf::RepeatedPtrField<v1::Run>& runs, RunsOf whose,
               const Style& style);

}  // namespace slurmlens::cli
