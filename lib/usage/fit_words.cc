#include "usage/fit_words.h"

#include <fmt/core.h>

#include "base/utf8.h"

namespace slurmlens::usage {
namespace {

constexpr size_t kMaxNodesInWords = 4;

std::string GpusInWords(uint64_t count, std::string_view model) {
  return Plural(count, model.empty() ? "GPU" : std::string(model) + " GPU");
}

std::string ListInWords(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : Join(items, ", ") + " and " + last;
}

// Why there is not one node to measure.
std::string DescribeAbsence(std::span<const EligiblePartition> eligible_partitions,
                            const JobRequest& request) {
  bool has_model = false;
  bool has_partition = false;
  for (const EligiblePartition& eligible : eligible_partitions) {
    const Partition& partition = eligible.usage->partition;
    if (!request.partition.empty() && request.partition != partition.name) continue;
    if (!request.partition.empty() && eligible.usage->closed()) {
      return fmt::format("partition {} is {}", partition.name, partition.state);
    }
    has_partition = true;
    for (const ModelCounts& entry : eligible.usage->models) {
      has_model |= request.AcceptsGpus({.model = entry.model});
    }
    for (const NodeUsage* node : eligible.usage->nodes) {
      for (const NodeGpus& gpus : node->node->gpus)
        has_model |= request.AcceptsGpus({.gres = gpus.gres, .type = gpus.type});
    }
  }
  if (!has_partition) {
    return request.partition.empty()
               ? "no partition is open to this job"
               : fmt::format("partition {} is closed to this user", request.partition);
  }
  if (request.size.gpus == 0) return "no node that this job may use has an idle CPU";
  const std::string gpu = request.gpu_model.empty() ? "GPU" : Quoted(request.gpu_model) + " GPU";
  return fmt::format("no node that this job may use has {} {}", has_model ? "an idle" : "any", gpu);
}

// Why the nodes that have room are not enough.
std::string DescribeNodeCount(const CandidateGroup& group, size_t candidates,
                              const JobRequest& request) {
  const Partition& partition = group.eligible->usage->partition;
  if (candidates < request.nodes || !partition.rules) {
    return fmt::format("there is room on only {} of one partition, not {}",
                       Plural(candidates, "node"), request.nodes);
  }
  const bool too_few = request.nodes < partition.rules->min_nodes;
  return fmt::format(
      "a job in partition {} has at {} {}", partition.name, too_few ? "least" : "most",
      Plural(too_few ? partition.rules->min_nodes : partition.rules->max_nodes.value_or(0),
             "node"));
}

}  // namespace

std::string MemoryArgument(uint64_t bytes) {
  const uint64_t mib = bytes / kMiB;
  return mib % 1024 == 0 ? fmt::format("{}G", mib / 1024) : fmt::format("{}M", mib);
}

std::vector<std::string> SbatchFlags(const JobRequest& request, const Fit& fit) {
  const EligiblePartition& eligible = *fit.group->eligible;
  const GpuKind& kind = fit.group->kind;
  std::vector<std::string> flags;
  const auto add = [&](bool needed, std::string_view name, const auto& value) {
    if (needed) flags.push_back(fmt::format("--{}={}", name, value));
  };
  add(true, "partition", eligible.usage->partition.name);
  add(eligible.options.name_account, "account", eligible.options.account);
  add(eligible.options.name_qos, "qos", eligible.options.qos);
  add(true, "nodes", request.nodes);
  add(request.size.gpus > 0, "gres",
      fmt::format("{}:{}{}{}", kind.gres, kind.type, kind.type.empty() ? "" : ":",
                  request.size.gpus));
  add(!kind.feature.empty(), "constraint", kind.feature);
  add(true, "cpus-per-task", request.size.cpus);
  add(fit.memory_bytes > 0, "mem", MemoryArgument(fit.memory_bytes));
  const uint64_t minutes = request.size.seconds / 60;
  add(minutes > 0, "time", fmt::format("{}:{:02}:00", minutes / 60, minutes % 60));
  return flags;
}

std::string DescribeFit(const JobRequest& request, const Fit& fit) {
  const Size& size = request.size;
  std::vector<std::string> parts;
  if (size.gpus > 0) parts.push_back(GpusInWords(size.gpus, fit.group->kind.model));
  parts.push_back(Plural(size.cpus, "CPU"));
  if (size.memory_bytes > 0) parts.push_back(MemoryArgument(size.memory_bytes) + " of memory");
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(fit.nodes.size(), kMaxNodesInWords); ++i) {
    names.push_back(fit.nodes[i]->node->name);
  }
  if (const size_t more = fit.nodes.size() - names.size()) {
    names.push_back(fmt::format("{} more", more));
  }
  return fmt::format("{} with {}{}{}, in partition {}, on {}", Plural(request.nodes, "node"),
                     ListInWords(parts), request.nodes > 1 ? " each" : "",
                     size.seconds > 0 ? " for " + FormatSeconds(size.seconds) : "",
                     fit.group->eligible->usage->partition.name, ListInWords(names));
}

std::string_view DescribeDefaultMemory(const JobRequest& request, const Fit& fit) {
  const MemoryPolicy::Default kind = fit.group->memory.kind();
  if (request.size.memory_bytes > 0 || kind == MemoryPolicy::Default::kAmount) return {};
  return kind == MemoryPolicy::Default::kWholeNode
             ? "Slurm's default is a whole node's memory, so the flags ask for all that is idle."
             : "No memory was asked for, and Slurm's default may be more than is idle.";
}

std::string DescribeShortage(std::span<const EligiblePartition> eligible_partitions,
                             std::span<const CandidateGroup> groups, const JobRequest& request) {
  const Size& wanted = request.size;
  Size max{.cpus = 0};
  const CandidateGroup* best_group = nullptr;
  size_t max_matching = 0;
  bool time_is_short = false;  // On a node that lacks nothing else.
  // The smallest memory need that ruled out a node with enough GPUs and CPUs.
  uint64_t default_memory = 0;
  for (const CandidateGroup& group : groups) {
    if (!request.AcceptsGpus(group.kind) || !request.AcceptsPartition(group)) continue;
    if (const size_t candidates = CountMatching(group, wanted); candidates > max_matching) {
      max_matching = candidates;
      best_group = &group;
    }
    for (const Candidate& candidate : group.candidates) {
      const Size& size = candidate.size;
      const uint64_t memory = group.Need(wanted, candidate).memory_bytes;
      max.gpus = std::max(max.gpus, size.gpus);
      max.cpus = std::max(max.cpus, size.cpus);
      max.memory_bytes = std::max(max.memory_bytes, size.memory_bytes);
      if (size.gpus < wanted.gpus || size.cpus < wanted.cpus) continue;
      if (size.memory_bytes >= memory) {
        time_is_short = true;
        max.seconds = std::max(max.seconds, size.seconds);
      } else if (wanted.memory_bytes == 0 && (default_memory == 0 || memory < default_memory)) {
        default_memory = memory;
      }
    }
  }
  if (max.cpus == 0) return DescribeAbsence(eligible_partitions, request);
  if (best_group != nullptr) return DescribeNodeCount(*best_group, max_matching, request);
  if (time_is_short) {
    return fmt::format(
        "time is short: a partition's maximum or a coming reservation allows at most {}",
        FormatSeconds(max.seconds));
  }
  if (default_memory > 0) {
    return fmt::format("no node with room for the rest has Slurm's default memory, {}",
                       FormatBytes(default_memory));
  }
  std::vector<std::string> parts;
  if (max.gpus < wanted.gpus) parts.push_back(GpusInWords(max.gpus, request.gpu_model));
  if (max.cpus < wanted.cpus) parts.push_back(Plural(max.cpus, "CPU"));
  if (max.memory_bytes < wanted.memory_bytes) {
    parts.push_back(FormatBytes(max.memory_bytes) + " of memory");
  }
  if (parts.empty()) return "no node has all of that idle at once";
  return "the most that one node offers is " + ListInWords(parts);
}

}  // namespace slurmlens::usage
