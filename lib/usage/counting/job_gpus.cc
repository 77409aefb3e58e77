#include "usage/counting/job_gpus.h"

namespace slurmlens::usage {
namespace {

// A TRES has the type in lower case, whatever gres.conf says. Types may differ only by case, so
// the job's own nodes are asked first.
std::string_view AsNodesSpell(std::string_view type, const Job& job, const Cluster* cluster) {
  if (cluster == nullptr) return type;
  const std::vector<ModelCounts>& all = cluster->total().models;
  const auto differs_by_case = [&](const ModelCounts& entry) {
    return entry.model != type && EqualsIgnoringCase(entry.model, type);
  };
  if (std::ranges::none_of(all, differs_by_case)) return type;
  std::string_view spelling;
  for (const std::string_view name : job.nodes) {
    const NodeUsage* node = cluster->FindNode(name);
    if (node == nullptr) continue;
    for (const ModelCounts& entry : node->models) {
      if (entry.model == type) return type;
      if (differs_by_case(entry)) spelling = entry.model;
    }
  }
  return spelling.empty() ? cluster->ModelsNamed(type)[0] : spelling;
}

// The only model on the job's nodes, or the only one there that `named` does not account for.
std::string_view ModelOfNodes(const Job& job, const Cluster* cluster,
                              const std::vector<TypedGpus>& named) {
  std::vector<std::string_view> models;
  for (const std::string_view name : job.nodes) {
    const NodeUsage* node = cluster ? cluster->FindNode(name) : nullptr;
    if (node == nullptr) return kUnknownModel;
    for (const ModelCounts& entry : node->models) {
      if (!Contains(models, entry.model)) models.emplace_back(entry.model);
    }
  }
  if (models.size() > 1) {
    for (const TypedGpus& gpus : named) std::erase(models, gpus.type);
  }
  return models.size() == 1 ? models[0] : kUnknownModel;
}

}  // namespace

std::vector<TypedGpus> GpusByModel(const Job& job, const Cluster* cluster,
                                   const CountingRules& rules) {
  std::vector<TypedGpus> models;
  uint32_t rest = job.gpus;
  const auto add = [&](std::string_view model, uint32_t count) {
    count = std::min(count, rest);
    if (count == 0) return;
    rest -= count;
    auto entry = std::ranges::find(models, model, &TypedGpus::type);
    if (entry == models.end()) entry = models.insert(entry, {.type = model});
    entry->count += count;
  };
  for (const TypedGpus& typed : job.resources->gpu_types)
    add(AsNodesSpell(typed.type, job, cluster), typed.count);
  if (rest == 0) return models;
  if (job.phase == Phase::kPending) {
    const std::string_view asked = rules.ModelAmong(job.resources->features);
    add(asked.empty() ? kAnyModel : asked, rest);
  } else {
    add(ModelOfNodes(job, cluster, models), rest);
  }
  return models;
}

}  // namespace slurmlens::usage
