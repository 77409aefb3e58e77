#pragma once

#include "display/words.h"
#include "terminal/table.h"

namespace slurmlens::cli {

// The fields of a job that its row shows.
inline constexpr std::string_view kFieldsOfJobRow =
    "id,array_task_ids,partitions,user,name,state,phase,gpus,shards,gpu_models,run_seconds,reason,"
    "nodes";

// As the queue, or as the members of one job.
Table EmptyJobTable(const Style& style);
std::vector<Text> JobRow(const v1::Job& job, const Style& style);
Lines JobTable(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style);

Color ColorOfPhase(std::string_view phase);

}  // namespace slurmlens::cli
