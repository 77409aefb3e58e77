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
      gpus(card.job->gpus),
      cpus(card.job->resources->cpus.value_or(0)),
      tasks(card.tasks),
      memory_bytes(MemoryOnNode(*card.job)),
      seconds(card.job->time_limit_seconds.value_or(0)),
      job_(*card.job) {
  const JobResources& own = *job_.resources;
  is_memory_by_cpu = cpus > nodes && own.min_memory_bytes && own.memory_bytes &&
                     *own.min_memory_bytes * cpus == *own.memory_bytes;
  if (own.gpu_types.size() == 1) gpu_type = own.gpu_types[0].type;
  // A TRES has the type in lower case, and a flag needs the node's own spelling.
  if (const usage::NodeUsage* node = NodeOf(job_, site)) {
    for (const NodeGpus& kind : node->node->gpus) {
      if (node->node->gpus.size() > 1 && !EqualsIgnoringCase(kind.type, gpu_type)) continue;
      gres = kind.gres;
      gpu_type = kind.type;
    }
  }
  own_type_ = gpu_type;
}

// A flag overrides only the same option in a script, so the job's own is used where it is known.
std::string NextRequest::GresFlag() const {
  const std::string type = gpu_type.empty() ? "" : gpu_type + ":";
  const bool asked_in_all = !job_.from_accounting && gres == kGpu &&
                            !Contains(Split(job_.resources->gres_per_node, ":/,="), gres);
  if (gpus == 0) return asked_in_all ? "--gpus=0" : "--gres=none";
  return asked_in_all ? fmt::format("--gpus={}{}", type, gpus)
                      : fmt::format("--gres={}:{}{}", gres, type, (gpus + nodes - 1) / nodes);
}

std::string NextRequest::MemoryFlag() const {
  const uint64_t mebibytes = memory_bytes / kMiB;
  if (!is_memory_by_cpu) return "--mem=" + fit::MemoryArgument(mebibytes);
  return "--mem-per-cpu=" + fit::MemoryArgument((mebibytes * nodes + cpus - 1) / cpus);
}

std::vector<std::string> NextRequest::Flags(int parts) const {
  const bool has_other_cpus = cpus != job_.resources->cpus.value_or(0);
  if (is_memory_by_cpu && (parts & (kCpus | kMemory)) != 0) parts |= kCpus | kMemory;
  std::vector<std::string> flags;
  if ((parts & kGpus) != 0 && !partition.empty()) flags.push_back("--partition=" + partition);
  if ((parts & (kGpus | kCpus)) != 0 && nodes != NodeCount(job_))
    flags.push_back(fmt::format("--nodes={}", nodes));
  if ((parts & kGpus) != 0 && (gpus != job_.gpus || gpu_type != own_type_))
    flags.push_back(GresFlag());
  if ((parts & kCpus) != 0 && has_other_cpus) {
    flags.push_back(fmt::format("--ntasks={}", tasks));
    flags.push_back(fmt::format("--cpus-per-task={}", cpus / tasks));
  }
  if ((parts & kMemory) != 0 &&
      (memory_bytes != MemoryOnNode(job_) || (is_memory_by_cpu && has_other_cpus)))
    flags.push_back(MemoryFlag());
  if ((parts & kTime) != 0 && seconds != job_.time_limit_seconds)
    flags.push_back("--time=" + fit::TimeArgument(seconds));
  return flags;
}

}  // namespace slurmlens::findings
