#include "usage/counting/linear_gpus.h"

#include <absl/container/flat_hash_map.h>

#include "base/text.h"

namespace slurmlens::usage {
namespace {

void AllocateOn(Node& node, std::string_view type, uint32_t count) {
  for (NodeGpus& gpus : node.gpus) {
    if (!type.empty() && !EqualsIgnoringCase(gpus.type, type)) continue;
    const uint32_t taken = std::min(count, gpus.total - gpus.allocated);
    gpus.allocated += taken;
    count -= taken;
  }
}

}  // namespace

NodeTable WithGpusOfJobs(NodeTable nodes, const JobTable& jobs) {
  absl::flat_hash_map<std::string_view, Node*> by_name;
  for (Node& node : nodes.nodes) {
    if (std::ranges::none_of(node.gpus, &NodeGpus::allocated)) by_name[node.name] = &node;
  }
  for (const Job& job : jobs.jobs) {
    if (!HoldsResources(job) || job.gpus == 0) continue;
    const auto& types = job.resources->gpu_types;
    for (const std::string_view name : job.nodes) {
      if (const auto node = by_name.find(name); node != by_name.end())
        AllocateOn(*node->second, types.size() == 1 ? types[0].type : "",
                   job.gpus / job.nodes.size());
    }
  }
  return nodes;
}

}  // namespace slurmlens::usage
