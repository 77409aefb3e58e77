#include "fit/job/request.h"

namespace slurmlens::fit {
namespace {

std::vector<NodeId> IdsOf(const Inventory& inventory, Names names) {
  std::vector<NodeId> ids;
  for (const std::string_view name : names) {
    if (const auto id = inventory.FindNode(name)) ids.push_back(*id);
  }
  return ids;
}

std::vector<CountedItem> OtherGresOf(const Inventory& inventory, const Job& job) {
  std::vector<CountedItem> items =
      ParseCountedList(job.resources->gres_per_node).value_or(std::vector<CountedItem>());
  std::erase_if(items, [&](const CountedItem& item) {
    return std::ranges::any_of(inventory.kinds, [&](const GpuKind& kind) {
      return EqualsIgnoringCase(kind.gres, item.name);
    });
  });
  return items;
}

// What Slurm shows for each node of a job with --mem=0.
uint64_t MemoryOfFirstNode(const Inventory& inventory, const Job& job) {
  const PartitionPolicy* partition =
      job.partitions.empty() ? nullptr : inventory.policy.FindPartition(job.partitions[0]);
  const NodeState* first =
      partition != nullptr ? inventory.partition_totals[partition->position].first : nullptr;
  return first != nullptr ? first->total.memory : 0;
}

}  // namespace

std::vector<const GpuKind*> KindsNamed(const Inventory& inventory,
                                       const std::vector<std::string>& models) {
  const auto names = [&](std::string_view name, const GpuKind& kind) {
    const auto is_exact = [&](const GpuKind& other) { return other.model == name; };
    if (std::ranges::any_of(inventory.kinds, is_exact)) return kind.model == name;
    const auto [gres, type] = Cut(name, ':');
    return EqualsIgnoringCase(name, kind.model) ||
           (EqualsIgnoringCase(gres, kind.gres) && (type.empty() || type == kind.type));
  };
  std::vector<const GpuKind*> kinds;
  for (const GpuKind& kind : inventory.kinds) {
    const auto is_named = [&](const std::string& name) { return names(name, kind); };
    if (!kind.is_any() && (models.empty() || std::ranges::any_of(models, is_named)))
      kinds.push_back(&kind);
  }
  return kinds;
}

const GpuKind& AnyModelOf(const Inventory& inventory, const GpuKind& kind) {
  return *std::ranges::find_if(inventory.kinds, [&](const GpuKind& other) {
    return other.is_any() && other.gres == kind.gres;
  });
}

Request RequestOf(const Inventory& inventory, const Job& job) {
  const JobOptions& options = *job.options;
  const uint64_t nodes = std::max(job.resources->node_count.value_or(1), 1U);
  Request request{
      .size = {.nodes = nodes,
               .threads_per_core = options.threads_per_core == 1 ? 1U : 0U,
               .exclusive = options.exclusive},
      .seconds = job.time_limit_seconds.value_or(0),
      .other_gres = OtherGresOf(inventory, job),
      .licenses = ParseCountedList(options.licenses).value_or(std::vector<CountedItem>()),
      .tmp = options.tmp_mebibytes,
      .array_tasks = job.tasks,
      .array_limit = job.extras->task_limit,
      .constraint = std::string(options.constraint),
      .partitions = {job.partitions.begin(), job.partitions.end()},
      .account = ToLower(job.account),
      .qos = ToLower(job.qos),
      .reservation = std::string(job.extras->reservation),
      .required_nodes = IdsOf(inventory, options.required_nodes),
      .excluded_nodes = IdsOf(inventory, options.excluded_nodes),
      .oversubscribe = options.oversubscribes,
      .owns_nodes = job.owns_nodes};
  for (NodeId id = 0; options.threads_per_core > 1 && id < inventory.nodes.size(); ++id) {
    if (inventory.nodes[id].cpus_per_core < options.threads_per_core)
      request.excluded_nodes.push_back(id);
  }
  Size& size = request.size;
  const uint64_t cpus = job.resources->cpus.value_or(1);
  size.has_mincpus = options.min_cpus > DivideUp(cpus, nodes);
  size.cpus = size.has_mincpus ? options.min_cpus : DivideUp(cpus, nodes);
  size.gpus =
      job.resources->gpus_per_node ? *job.resources->gpus_per_node : DivideUp(job.gpus, nodes);
  // `squeue` does not say whether the memory is for each node or each CPU, but the total tells.
  const uint64_t each = job.resources->min_memory_bytes.value_or(0) / kMiB;
  const uint64_t total = job.resources->memory_bytes.value_or(0) / kMiB;
  if (each > 0 && total == each * cpus && cpus != nodes) {
    size.memory_per_cpu = each;
  } else if (each == 0 && total > 0 && total == nodes * MemoryOfFirstNode(inventory, job)) {
    size.all_memory = true;
  } else {
    size.memory = std::max(each, DivideUp(total, nodes));
  }
  if (job.resources->gpu_types.size() == 1)
    request.gpu_models.emplace_back(job.resources->gpu_types[0].type);
  return request;
}

const GpuKind* KindOf(const Inventory& inventory, const Job& job) {
  if (job.gpus == 0) return nullptr;
  const bool typed = job.resources->gpu_types.size() == 1;
  const GpuKind* in_other_case = nullptr;
  for (const GpuKind& kind : inventory.kinds) {
    if (!EqualsIgnoringCase(kind.gres, job.options->gpu_gres)) continue;
    if (typed ? kind.type == job.resources->gpu_types[0].type : kind.is_any()) return &kind;
    if (typed && EqualsIgnoringCase(kind.type, job.resources->gpu_types[0].type))
      in_other_case = &kind;
  }
  return in_other_case;
}

}  // namespace slurmlens::fit
