#include "usage/fit.h"

#include <array>

namespace slurmlens::usage {
namespace {

// FindNearest scores a changed request from 0 to 1. These are the factors for changes that are not
// of size. A smaller size scores its ratio to the requested one.
constexpr double kKeptInOtherPartition = 0.95;
constexpr double kKeptWithTimeLimit = 0.9;  // For a request that named no time limit.
constexpr double kKeptWithOtherModel = 0.45;

using Slack = std::array<uint64_t, 3>;

// The nearest number of nodes that a job in this group's partition may have.
uint64_t AllowedNodes(const CandidateGroup& group, uint64_t nodes) {
  const std::optional<PartitionRules>& rules = group.eligible->usage->partition.rules;
  if (!rules) return nodes;
  return std::min<uint64_t>(std::max<uint64_t>(nodes, rules->min_nodes),
                            rules->max_nodes.value_or(UINT32_MAX));
}

std::optional<std::pair<Slack, Fit>> FitIn(const CandidateGroup& group, const JobRequest& request) {
  if (!request.AcceptsGpus(group.kind) || !request.AcceptsPartition(group) ||
      AllowedNodes(group, request.nodes) != request.nodes) {
    return std::nullopt;
  }
  std::vector<std::pair<Slack, const Candidate*>> ranked;  // Ties keep the nodes' order.
  ranked.reserve(group.candidates.size());
  for (const Candidate& candidate : group.candidates) {
    if (!candidate.size.Holds(group.Need(request.size, candidate))) continue;
    const IdleNode& idle = *candidate.idle;
    ranked.emplace_back(Slack{idle.gpus, idle.cpus, idle.memory_bytes}, &candidate);
  }
  if (ranked.size() < request.nodes) return std::nullopt;
  Fit fit{
      .group = &group, .matching_nodes = ranked.size(), .memory_bytes = request.size.memory_bytes};
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<ptrdiff_t>(request.nodes));
  ranked.resize(request.nodes);
  Slack sum{};
  uint64_t least_memory = UINT64_MAX;
  for (const auto& [slack, candidate] : ranked) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += slack[i];
    fit.nodes.push_back(candidate->idle->node);
    least_memory = std::min(least_memory, candidate->size.memory_bytes);
  }
  if (fit.memory_bytes == 0 && group.memory.kind() == MemoryPolicy::Default::kWholeNode) {
    fit.memory_bytes = least_memory;
  }
  return std::pair(sum, std::move(fit));
}

Size ShrunkTo(const CandidateGroup& group, const Candidate& candidate, const Size& size) {
  Size shrunk = size;
  shrunk.gpus = std::min(size.gpus, candidate.size.gpus);
  shrunk.cpus = std::min(size.cpus, candidate.size.cpus);
  const Size need = group.Need(shrunk, candidate);
  if (need.memory_bytes > candidate.size.memory_bytes)
    shrunk.memory_bytes = candidate.size.memory_bytes;
  if (need.seconds > candidate.size.seconds) shrunk.seconds = candidate.size.seconds;
  return shrunk;
}

double KeptRatio(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<double>(std::min(a, b)) / static_cast<double>(std::max(a, b));
}

double KeptOf(const CandidateGroup& group, Size requested, const Size& got) {
  if (requested.memory_bytes == 0 && got.memory_bytes != 0) {
    requested.memory_bytes = group.memory.DefaultBytes(requested.gpus, requested.cpus, 1);
  }
  const bool gained_limit = requested.seconds == 0 && got.seconds != 0;
  return KeptRatio(requested.gpus, got.gpus) * KeptRatio(requested.cpus, got.cpus) *
         KeptRatio(requested.memory_bytes, got.memory_bytes) *
         (gained_limit ? kKeptWithTimeLimit : KeptRatio(requested.seconds, got.seconds));
}

}  // namespace

bool JobRequest::AcceptsGpus(const GpuKind& kind) const {
  if (gpu_model.empty()) return true;
  if (is_exact_model) return gpu_model == kind.model;
  const auto [gres, type] = Cut(gpu_model, ':');
  return EqualsIgnoringCase(gpu_model, kind.model) ||
         (!gres.empty() && EqualsIgnoringCase(gres, kind.gres) &&
          (type.empty() || type == kind.type));
}

bool JobRequest::AcceptsPartition(const CandidateGroup& group) const {
  return partition.empty() || partition == group.eligible->usage->partition.name;
}

size_t CountMatching(const CandidateGroup& group, const Size& size) {
  return std::ranges::count_if(group.candidates, [&](const Candidate& candidate) {
    return candidate.size.Holds(group.Need(size, candidate));
  });
}

std::vector<Fit> FindFits(std::span<const CandidateGroup> groups, const JobRequest& request) {
  std::vector<std::pair<Slack, Fit>> ranked;
  for (const CandidateGroup& group : groups) {
    if (auto fit = FitIn(group, request)) ranked.push_back(std::move(*fit));
  }
  std::ranges::stable_sort(ranked, {}, [](const std::pair<Slack, Fit>& entry) {
    return std::pair(entry.first,
                     entry.second.group->eligible->usage->partition.is_default != true);
  });
  std::vector<Fit> fits;
  for (auto& entry : ranked) {
    const auto same = [&](const Fit& fit) {
      return fit.group->eligible == entry.second.group->eligible;
    };
    if (std::ranges::none_of(fits, same)) fits.push_back(std::move(entry.second));
  }
  return fits;
}

std::optional<std::pair<JobRequest, Fit>> FindNearest(std::span<const CandidateGroup> groups,
                                                      const JobRequest& request) {
  std::optional<JobRequest> best;
  double best_kept = 0;
  std::vector<std::pair<double, const Candidate*>> ranked;
  for (const CandidateGroup& group : groups) {
    JobRequest near = request;
    double kept = 1;
    if (!request.AcceptsGpus(group.kind)) {
      near.gpu_model = group.kind.model;
      near.is_exact_model = true;
      kept *= kKeptWithOtherModel;
    }
    if (!request.AcceptsPartition(group)) {
      near.partition = group.eligible->usage->partition.name;
      kept *= kKeptInOtherPartition;
    }
    ranked.clear();
    for (const Candidate& candidate : group.candidates) {
      ranked.emplace_back(-KeptOf(group, request.size, ShrunkTo(group, candidate, request.size)),
                          &candidate);
    }
    const uint64_t max = std::min<uint64_t>(AllowedNodes(group, request.nodes), ranked.size());
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<ptrdiff_t>(max));
    // Each further node may cost some of the size.
    for (near.nodes = 1; near.nodes <= max; ++near.nodes) {
      near.size = ShrunkTo(group, *ranked[near.nodes - 1].second, near.size);
      const double score =
          kept * KeptOf(group, request.size, near.size) * KeptRatio(request.nodes, near.nodes);
      if (score <= best_kept || AllowedNodes(group, near.nodes) != near.nodes) continue;
      best = near;
      best_kept = score;
    }
  }
  if (!best) return std::nullopt;
  return std::pair(*best, FindFits(groups, *best).at(0));
}

}  // namespace slurmlens::usage
