#include "usage/fit_rooms.h"

namespace slurmlens::usage {
namespace {

GpuKind KindOn(const Node& node, std::string_view model) {
  for (const NodeGpus& gpus : node.gpus) {
    if (gpus.type == model) return {.model = model, .type = model};
  }
  for (const std::string& feature : node.features) {
    if (EqualsIgnoringCase(feature, model)) return {.model = model, .feature = feature};
  }
  return {.model = model};
}

class Surveyor {
 public:
  explicit Surveyor(const Scene& scene) : scene_(scene) {
    for (const PartitionUsage& usage : scene.cluster->partitions()) {
      const Partition& partition = usage.partition;
      if (partition.rules && partition.rules->exclusive_user) owning_.emplace_back(partition.name);
    }
    for (const Reservation& reservation : scene.reservations) {
      if (reservation.end_time <= scene.now) continue;
      const uint64_t left = std::max<int64_t>(0, reservation.start_time - scene.now - 1) / 60 * 60;
      for (const std::string& node : reservation.nodes) {
        uint64_t& seconds = until_reserved_.try_emplace(node, left).first->second;
        seconds = std::min(seconds, left);
      }
    }
  }

  // All but the GPUs. Nothing if the node would take no job of this user from this partition.
  std::optional<Size> Measure(const NodeUsage& node, const Partition& partition,
                              const MemoryPolicy& memory, uint64_t time_limit) const {
    if (node.free_state != State::kIdle) return std::nullopt;
    Size size{.cpus = node.cpus[State::kIdle],
              .memory_bytes = node.memory_bytes[State::kIdle],
              .seconds = partition.max_time_seconds ? *partition.max_time_seconds : kNoTimeLimit};
    if (scene_.config != nullptr && !scene_.config->tracks_memory) {
      size.memory_bytes += node.memory_bytes[State::kAllocated];
    }
    if (const auto found = until_reserved_.find(node.node->name); found != until_reserved_.end()) {
      if (scene_.hide_reservations && found->second < time_limit) return std::nullopt;
      if (!scene_.hide_reservations) size.seconds = std::min(size.seconds, found->second);
    }
    if (partition.rules && partition.rules->max_cpus_per_node) {
      const uint64_t limit = *partition.rules->max_cpus_per_node;
      size.cpus = std::min(size.cpus, limit - std::min(limit, CpusUsedThrough(partition, node)));
    }
    size.memory_bytes = std::min(size.memory_bytes, memory.MostBytes(size.cpus));
    if (size.cpus == 0 || size.memory_bytes == 0 || size.seconds == 0) return std::nullopt;
    return MayShare(node, partition) ? std::optional(size) : std::nullopt;
  }

 private:
  bool knows_jobs() const { return scene_.queue != nullptr && scene_.has_all_jobs; }

  std::span<const Job* const> JobsOn(const NodeUsage& node) const {
    if (scene_.queue == nullptr) return {};
    return scene_.queue->by_node[node.node->name];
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

  bool MayShare(const NodeUsage& node, const Partition& partition) const {
    // An empty node has no owner, whatever the older layout says.
    if (node.cpus[State::kAllocated] + node.gpus[State::kAllocated] +
            node.memory_bytes[State::kAllocated] ==
        0) {
      return true;
    }
    if (partition.rules && partition.rules->whole_nodes) return false;
    const std::string& owner = node.details->owner;
    if (!owner.empty() && owner != scene_.user) return false;
    const bool would_own = partition.rules && partition.rules->exclusive_user;
    // On most clusters nobody can own a node, and then no job needs to be looked at.
    if (!would_own && owning_.empty() &&
        (scene_.queue == nullptr || !scene_.queue->has_node_owners))
      return true;
    bool has_own_job = false;
    for (const Job* job : JobsOn(node)) {
      if (!HoldsResources(*job)) continue;
      if (!scene_.user.empty() && job->user == scene_.user) {
        has_own_job = true;
      } else if (would_own || job->owns_nodes ||
                 (!job->partitions.empty() && Contains(owning_, job->partitions[0]))) {
        return false;
      }
    }
    return !would_own || !owner.empty() || (has_own_job && knows_jobs());
  }

  const Scene& scene_;
  std::vector<std::string_view> owning_;  // Partitions whose jobs own their nodes.
  absl::flat_hash_map<std::string_view, uint64_t> until_reserved_;
};

}  // namespace

uint64_t Venue::TimeLimit(uint64_t seconds) const {
  if (seconds != 0) return seconds;
  const Partition& partition = usage->partition;
  if (partition.default_time_seconds) return *partition.default_time_seconds;
  return partition.max_time_seconds ? *partition.max_time_seconds : kNoTimeLimit;
}

Size Pool::Need(const Size& size) const {
  return {size.gpus, size.cpus,
          size.memory_bytes > 0 ? size.memory_bytes : memory.DefaultBytes(size.gpus, size.cpus),
          venue->TimeLimit(size.seconds)};
}

std::vector<Pool> FindRooms(const Scene& scene, std::span<const Venue> venues, const Size& wanted) {
  const Surveyor surveyor(scene);
  std::vector<Pool> pools;
  for (const Venue& venue : venues) {
    if (venue.usage->closed()) continue;
    const MemoryPolicy memory(venue.usage->partition, scene.config, wanted.gpus > 0);
    const auto first = std::ssize(pools);
    const auto add = [&](const GpuKind& kind, const Room& room) {
      auto pool = std::ranges::find(pools.begin() + first, pools.end(), kind, &Pool::kind);
      if (pool == pools.end()) pool = pools.insert(pool, {&venue, kind, memory});
      pool->rooms.push_back(room);
    };
    const uint64_t time_limit = venue.TimeLimit(wanted.seconds);
    for (const NodeUsage* node : venue.usage->nodes) {
      if (wanted.gpus > 0 && node->gpus[State::kIdle] == 0) continue;
      std::optional<Size> size =
          surveyor.Measure(*node, venue.usage->partition, memory, time_limit);
      if (!size) continue;
      if (wanted.gpus == 0) {
        add({}, {node, *size});
        continue;
      }
      for (const ModelCounts& entry : node->models) {
        size->gpus = entry.gpus[State::kIdle];
        if (size->gpus > 0) add(KindOn(*node->node, entry.model), {node, *size});
      }
    }
  }
  return pools;
}

}  // namespace slurmlens::usage
