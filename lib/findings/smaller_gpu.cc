#include "findings/smaller_gpu.h"

namespace slurmlens::findings {
namespace {

// In GB. A longer name goes before one that it contains.
constexpr std::pair<std::string_view, uint32_t> kMemoryOfModels[] = {
    {"a6000", 48},  {"a5000", 24}, {"a4000", 16}, {"a100", 40},  {"a800", 40},  {"a40", 48},
    {"a30", 24},    {"a10", 24},   {"h100", 80},  {"h800", 80},  {"h200", 141}, {"b200", 180},
    {"l40", 48},    {"l4", 24},    {"v100", 16},  {"p100", 12},  {"t4", 16},    {"2080ti", 11},
    {"1080ti", 11}, {"3090", 24},  {"4090", 24},  {"mi210", 64}, {"mi250", 64}, {"mi300", 128}};

bool AdmitsEveryone(const usage::PartitionUsage& usage) {
  const std::optional<PartitionRules>& rules = usage.partition.rules;
  return rules && !usage.closed() && usage.partition.hidden != true && !rules->root_only &&
         !rules->requires_reservation && rules->accounts == AccessList() &&
         rules->qos == AccessList() && rules->groups == AccessList();
}

bool CouldTake(const usage::NodeUsage& node, const NodeGpus& gpus, const NextRequest& request) {
  return uint64_t{gpus.total} * request.nodes >= request.gpus &&
         node.cpus.total() * request.nodes >= request.cpus &&
         node.memory_bytes.total() >= request.memory_bytes &&
         (request.gpus == 1 || !IsSlice(gpus.type));  // A process can use only one slice.
}

}  // namespace

std::optional<uint64_t> MemoryOfModel(std::string_view model) {
  const std::string name = ToLower(model);
  if (const size_t unit = name.rfind("gb"); unit != name.npos && unit > 0) {
    const size_t first = name.find_last_not_of("0123456789", unit - 1) + 1;
    if (const auto size = ParseNumber<uint16_t>(std::string_view(name).substr(first, unit - first)))
      return *size * uint64_t{1'000'000'000};
  }
  for (const auto& [word, size] : kMemoryOfModels) {
    const size_t at = name.find(word);
    if (at != name.npos && !IsDigit(name[at + word.size()])) return size * uint64_t{1'000'000'000};
  }
  return std::nullopt;
}

std::optional<GpuChoice> FindSmallerGpu(const Job& job, const NextRequest& request, uint64_t bytes,
                                        const usage::Cluster& cluster) {
  std::optional<GpuChoice> best;
  const uint64_t own =
      request.held_gpus != nullptr ? MemoryOfModel(request.held_gpus->type).value_or(0) : 0;
  for (const usage::PartitionUsage& usage : cluster.partitions()) {
    const std::string_view partition = usage.partition.name;
    const bool is_own = Contains(job.partitions, partition);
    if (!is_own && (!AdmitsEveryone(usage) ||
                    usage.partition.max_time_seconds.value_or(UINT32_MAX) < request.seconds))
      continue;
    for (const usage::ModelCounts& model : usage.models) {
      const uint64_t size = MemoryOfModel(model.model).value_or(0);
      if (size < bytes || size >= own || model.gpus.usable() < request.gpus ||
          (best && size + (is_own ? 0 : 1) > best->memory_bytes))
        continue;
      for (const usage::NodeUsage* node : usage.nodes) {
        const auto gpus = std::ranges::find(node->node->gpus, model.model, &NodeGpus::type);
        if (gpus == node->node->gpus.end()) continue;
        if (CouldTake(*node, *gpus, request)) best = {&*gpus, size, is_own ? "" : partition};
        break;
      }
    }
  }
  return best;
}

}  // namespace slurmlens::findings
