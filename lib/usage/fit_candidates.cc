#include "usage/fit_candidates.h"

namespace slurmlens::usage {
namespace {

class CandidateFinder {
 public:
  explicit CandidateFinder(const FitContext& fit_context) : context_(fit_context) {
    for (const PartitionUsage& usage : fit_context.cluster->partitions()) {
      const Partition& partition = usage.partition;
      if (partition.rules && partition.rules->exclusive_user) owning_.emplace_back(partition.name);
    }
    for (const Reservation& reservation : fit_context.reservations) {
      if (reservation.end_time <= fit_context.now) continue;
      const uint64_t left =
          std::max<int64_t>(0, reservation.start_time - fit_context.now - 1) / 60 * 60;
      for (const std::string& name : reservation.nodes) {
        const NodeUsage* node = fit_context.cluster->FindNode(name);
        uint64_t& seconds = until_reserved_.try_emplace(node, left).first->second;
        seconds = std::min(seconds, left);
      }
    }
  }

  // Nothing if the node would take no job of this user from this partition.
  std::optional<Size> Measure(const IdleNode& idle, const Partition& partition,
                              const MemoryPolicy& memory, uint64_t time_limit) const {
    const NodeUsage& node = *idle.node;
    Size size{.gpus = idle.gpus_of_kind,
              .cpus = idle.cpus,
              .memory_bytes = idle.memory_bytes,
              .seconds = partition.max_time_seconds ? *partition.max_time_seconds : kNoTimeLimit};
    if (context_.config != nullptr && !context_.config->tracks_memory) {
      size.memory_bytes += node.memory_bytes[State::kAllocated];
    }
    if (const auto found = until_reserved_.find(&node); found != until_reserved_.end()) {
      if (context_.hide_reservations && found->second < time_limit) return std::nullopt;
      if (!context_.hide_reservations) size.seconds = std::min(size.seconds, found->second);
    }
    if (partition.rules && partition.rules->max_cpus_per_node) {
      const uint64_t limit = *partition.rules->max_cpus_per_node;
      size.cpus = std::min(size.cpus, limit - std::min(limit, CpusUsedThrough(partition, node)));
    }
    size.memory_bytes = std::min(size.memory_bytes, memory.MaxBytes(size.cpus));
    if (size.cpus == 0 || size.memory_bytes == 0 || size.seconds == 0) return std::nullopt;
    return MayShare(idle, partition) ? std::optional(size) : std::nullopt;
  }

 private:
  bool knows_jobs() const { return context_.queue != nullptr && context_.has_all_jobs; }

  std::span<const Job* const> JobsOn(const NodeUsage& node) const {
    if (context_.queue == nullptr) return {};
    return context_.queue->by_node[node.node->name];
  }

  // MaxCPUsPerNode limits all of a partition's jobs on a node together. This is an upper bound.
  uint64_t CpusUsedThrough(const Partition& partition, const NodeUsage& node) const {
    const uint64_t allocated = node.cpus[State::kAllocated];
    if (!knows_jobs()) return allocated;
    uint64_t used = 0;
    for (const Job* job : JobsOn(node)) {
      if (HoldsResources(*job) && Contains(job->partitions, partition.name)) {
        used += job->cpus.value_or(node.node->cpus);
      }
    }
    return std::min(used, allocated);
  }

  bool MayShare(const IdleNode& idle, const Partition& partition) const {
    // A node without jobs has no owner. The layout may still name one, as it is read less often.
    if (!idle.in_use) return true;
    if (partition.rules && partition.rules->whole_nodes) return false;
    const NodeUsage& node = *idle.node;
    if (idle.has_owner && node.details->owner != context_.user) return false;
    const bool would_own = partition.rules && partition.rules->exclusive_user;
    // On most clusters nobody can own a node, and then no job needs to be looked at.
    if (!would_own && owning_.empty() &&
        (context_.queue == nullptr || !context_.queue->has_node_owners))
      return true;
    bool has_own_job = false;
    for (const Job* job : JobsOn(node)) {
      if (!HoldsResources(*job)) continue;
      if (!context_.user.empty() && job->user == context_.user) {
        has_own_job = true;
      } else if (would_own || job->owns_nodes ||
                 (!job->partitions.empty() && Contains(owning_, job->partitions[0]))) {
        return false;
      }
    }
    return !would_own || idle.has_owner || (has_own_job && knows_jobs());
  }

  const FitContext& context_;
  std::vector<std::string_view> owning_;  // Partitions whose jobs own their nodes.
  absl::flat_hash_map<const NodeUsage*, uint64_t> until_reserved_;
};

}  // namespace

uint64_t EligiblePartition::TimeLimit(uint64_t seconds) const {
  if (seconds != 0) return seconds;
  const Partition& partition = usage->partition;
  if (partition.default_time_seconds) return *partition.default_time_seconds;
  return partition.max_time_seconds ? *partition.max_time_seconds : kNoTimeLimit;
}

Size CandidateGroup::Need(const Size& size, const Candidate& candidate) const {
  return {size.gpus, size.cpus,
          size.memory_bytes > 0
              ? size.memory_bytes
              : memory.DefaultBytes(size.gpus, size.cpus, candidate.idle->cpus_per_unit),
          eligible->TimeLimit(size.seconds)};
}

std::vector<CandidateGroup> FindCandidates(const FitContext& fit_context,
                                           std::span<const EligiblePartition> eligible_partitions,
                                           const Size& wanted) {
  const CandidateFinder finder(fit_context);
  std::vector<CandidateGroup> groups;
  for (const EligiblePartition& eligible : eligible_partitions) {
    const Partition& partition = eligible.usage->partition;
    const MemoryPolicy memory(partition, fit_context.config, wanted.gpus > 0);
    const uint64_t time_limit = eligible.TimeLimit(wanted.seconds);
    for (const auto& [kind, idle_nodes] : eligible.usage->idle_nodes) {
      if (kind.model.empty() != (wanted.gpus == 0)) continue;
      CandidateGroup group{&eligible, kind, memory};
      group.candidates.reserve(idle_nodes.size());
      for (const IdleNode& idle : idle_nodes) {
        if (const auto size = finder.Measure(idle, partition, memory, time_limit)) {
          group.candidates.push_back({&idle, *size});
        }
      }
      if (!group.candidates.empty()) groups.push_back(std::move(group));
    }
  }
  return groups;
}

}  // namespace slurmlens::usage
