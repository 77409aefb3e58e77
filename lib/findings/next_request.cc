#include "findings/next_request.h"

#include "fit/words/flags.h"

namespace slurmlens::findings {
namespace {

uint32_t NodeCount(const Job& job) { return std::max<size_t>(job.nodes.size(), 1); }
uint64_t MemoryOnNode(const Job& job) {
  return job.resources->memory_bytes.value_or(0) / NodeCount(job);
}

}  // namespace

const usage::NodeUsage* NodeOf(const Job& job, const Site& site) {
  if (site.cluster == nullptr || job.nodes.empty()) return nullptr;
  const usage::NodeUsage* first = site.cluster->FindNode(job.nodes[0]);
  const usage::NodeUsage* last = site.cluster->FindNode(job.nodes[job.nodes.size() - 1]);
  return first != nullptr && last != nullptr && first->gpus.total() == last->gpus.total() ? first
                                                                                          : nullptr;
}

NextRequest::NextRequest(const Card& card, const Site& site)
    : nodes(NodeCount(*card.job)),
      tasks(std::max({card.tasks, card.job->resources->tasks, nodes})),
      gpus(card.job->gpus),
      cpus(card.job->resources->cpus.value_or(0)),
      memory_bytes(MemoryOnNode(*card.job)),
      seconds(card.job->time_limit_seconds.value_or(0)),
      job_(*card.job) {
  const usage::NodeUsage* node = NodeOf(job_, site);
  if (node == nullptr) return;
  // A TRES has the type in lower case, and a flag needs the node's own spelling.
  const std::span<const TypedGpus> types = job_.resources->gpu_types;
  for (const NodeGpus& kind : node->node->gpus) {
    if (node->node->gpus.size() == 1 ||
        (types.size() == 1 && EqualsIgnoringCase(kind.type, types[0].type)))
      held_gpus = &kind;
  }
}

// With one CPU on each node, the two ways to ask look the same.
bool NextRequest::IsMemoryByCpu() const {
  const JobResources& own = *job_.resources;
  return own.cpus > NodeCount(job_) && own.min_memory_bytes && own.memory_bytes &&
         *own.min_memory_bytes * *own.cpus == *own.memory_bytes;
}

// Slurm shows --gres and --gpus-per-node alike. The first overrides the second if both or neither
// name a type, and unless it is `none`.
std::vector<std::string> NextRequest::GpuFlags() const {
  const std::string_view per_node = job_.resources->gres_per_node;
  const NodeGpus* kind = other_gpus != nullptr ? other_gpus : held_gpus;
  const bool names_type = other_gpus != nullptr || Asked(kByGpuType);
  const std::string gres = kind != nullptr ? kind->gres : std::string(kGpu);
  const bool is_per_node = Contains(Split(per_node, ":/,="), gres);
  if ((gpus == job_.gpus && other_gpus == nullptr) || Asked(kByGpusPerTask) ||
      Asked(kByWholeNodes) || is_per_node == Asked(kByTotalGpus) ||
      (is_per_node && Contains(per_node, ',')) || (names_type && kind == nullptr) ||
      (gpus == 0 && Asked(kByCpusPerGpu)))
    return {};
  std::vector<std::string> flags;
  if (!partition.empty()) flags.push_back(fmt::format("--partition={}", partition));
  if (nodes != NodeCount(job_)) flags.push_back(fmt::format("--nodes={}", nodes));
  if (tasks == 1 && job_.resources->tasks > 1) flags.emplace_back("--ntasks=1");
  const std::string count = fmt::format("{}{}", names_type && gpus > 0 ? kind->type + ":" : "",
                                        is_per_node ? (gpus + nodes - 1) / nodes : gpus);
  flags.push_back(!is_per_node ? "--gpus=" + count
                  : gpus == 0  ? "--gres=none"
                               : "--gres=" + gres + ":" + count);
  if (is_per_node && gres == kGpu && (gpus == 0 || names_type != Asked(kByGpuType)))
    flags.push_back("--gpus-per-node=" + count);
  return flags;
}

std::vector<std::string> NextRequest::CpuFlags() const {
  if (cpus == job_.resources->cpus.value_or(0) || job_.from_accounting || Asked(kByWholeNodes))
    return {};
  if (Asked(kByCpusPerGpu))
    return {fmt::format("--cpus-per-gpu={}", (cpus + gpus - 1) / std::max(gpus, 1U))};
  std::vector<std::string> flags;
  if (nodes != NodeCount(job_)) flags.push_back(fmt::format("--nodes={}", nodes));
  if (tasks == 1 && job_.resources->tasks > 1) flags.emplace_back("--ntasks=1");
  flags.push_back(fmt::format("--cpus-per-task={}", (cpus + tasks - 1) / tasks));
  return flags;
}

std::vector<std::string> NextRequest::Flags(int parts) const {
  if (IsMemoryByCpu() && (parts & (kCpus | kMemory)) != 0) parts |= kCpus | kMemory;
  std::vector<std::string> flags = (parts & kGpus) != 0 ? GpuFlags() : std::vector<std::string>();
  const std::vector<std::string> of_cpus = CpuFlags();
  for (const std::string& flag : of_cpus) {
    if ((parts & kCpus) != 0 && !Contains(flags, flag)) flags.push_back(flag);
  }
  if ((parts & kMemory) != 0 &&
      (memory_bytes != MemoryOnNode(job_) || (IsMemoryByCpu() && !of_cpus.empty()))) {
    const uint64_t mebibytes = memory_bytes / kMiB;
    const uint64_t given = of_cpus.empty() ? job_.resources->cpus.value_or(1) : cpus;
    flags.push_back(IsMemoryByCpu()
                        ? "--mem-per-cpu=" +
                              fit::MemoryArgument((mebibytes * nodes + given - 1) / given)
                        : "--mem=" + fit::MemoryArgument(mebibytes));
  }
  if ((parts & kTime) != 0 && seconds != job_.time_limit_seconds)
    flags.push_back("--time=" + fit::TimeArgument(seconds));
  return flags;
}

std::string NextRequest::Caveats(int parts) const {
  if ((parts & (kGpus | kCpus)) != 0 && Asked(kByWholeNodes))
    return " It had whole nodes, as with --exclusive.";
  const JobResources& own = *job_.resources;
  const bool is_by_node = own.min_memory_bytes == MemoryOnNode(job_) && own.cpus > NodeCount(job_);
  return (parts & kMemory) != 0 && memory_bytes != MemoryOnNode(job_) && !is_by_node &&
                 !IsMemoryByCpu()
             ? " Take any --mem-per-cpu or --mem-per-gpu out of the script."
             : "";
}

}  // namespace slurmlens::findings
