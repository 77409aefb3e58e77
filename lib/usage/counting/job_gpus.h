#pragma once

#include <string_view>
#include <vector>

#include "model/jobs/job.h"
#include "usage/counting/cluster.h"

namespace slurmlens::usage {

inline constexpr std::string_view kAnyModel = "any";
inline constexpr std::string_view kUnknownModel = "unknown";

// Divides one task's GPUs by model, spelled as the nodes spell it. A pending job's GPUs of no
// particular model are kAnyModel. Those of a started job are kUnknownModel if neither the job nor
// its nodes tell. `cluster` may be null. The names point into the arguments.
std::vector<TypedGpus> GpusByModel(const Job& job, const Cluster* cluster,
                                   const CountingRules& rules);

}  // namespace slurmlens::usage
