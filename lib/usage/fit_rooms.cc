#include "usage/fit_rooms.h"

namespace slurmlens::usage {
namespace {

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
      for (const std::string& name : reservation.nodes) {
        const NodeUsage* node = scene.cluster->FindNode(name);
        uint64_t& seconds = until_reserved_.try_emplace(node, left).first->second;
        seconds = std::min(seconds, left);
      }
    }
  }

  // Nothing if the node would take no job of this user from this partition.
  std::optional<Size> Measure(const Opening& opening, const Partition& partition,
                              const MemoryPolicy& memory, uint64_t time_limit) const {
    const NodeUsage& node = *opening.node;
    Size size{.gpus = opening.gpus_of_kind,
              .cpus = opening.cpus,
              .memory_bytes = opening.memory_bytes,
              .seconds = partition.max_time_seconds ? *partition.max_time_seconds : kNoTimeLimit};
    if (scene_.config != nullptr && !scene_.config->tracks_memory) {
      size.memory_bytes += node.memory_bytes[State::kAllocated];
    }
    if (const auto found = until_reserved_.find(&node); found != until_reserved_.end()) {
      if (scene_.hide_reservations && found->second < time_limit) return std::nullopt;
      if (!scene_.hide_reservations) size.seconds = std::min(size.seconds, found->second);
    }
    if (partition.rules && partition.rules->max_cpus_per_node) {
      const uint64_t limit = *partition.rules->max_cpus_per_node;
      size.cpus = std::min(size.cpus, limit - std::min(limit, CpusUsedThrough(partition, node)));
    }
    size.memory_bytes = std::min(size.memory_bytes, memory.MostBytes(size.cpus));
    if (size.cpus == 0 || size.memory_bytes == 0 || size.seconds == 0) return std::nullopt;
    return MayShare(opening, partition) ? std::optional(size) : std::nullopt;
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

  bool MayShare(const Opening& opening, const Partition& partition) const {
    // An empty node has no owner, whatever the older layout says.
    if (!opening.in_use) return true;
    if (partition.rules && partition.rules->whole_nodes) return false;
    const NodeUsage& node = *opening.node;
    if (opening.has_owner && node.details->owner != scene_.user) return false;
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
    return !would_own || opening.has_owner || (has_own_job && knows_jobs());
  }

  const Scene& scene_;
  std::vector<std::string_view> owning_;  // Partitions whose jobs own their nodes.
  absl::flat_hash_map<const NodeUsage*, uint64_t> until_reserved_;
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
    const Partition& partition = venue.usage->partition;
    const MemoryPolicy memory(partition, scene.config, wanted.gpus > 0);
    const uint64_t time_limit = venue.TimeLimit(wanted.seconds);
    for (const auto& [kind, openings] : venue.usage->openings) {
      if (kind.model.empty() != (wanted.gpus == 0)) continue;
      Pool pool{&venue, kind, memory};
      pool.rooms.reserve(openings.size());
      for (const Opening& opening : openings) {
        if (const auto size = surveyor.Measure(opening, partition, memory, time_limit)) {
          pool.rooms.push_back({&opening, *size});
        }
      }
      if (!pool.rooms.empty()) pools.push_back(std::move(pool));
    }
  }
  return pools;
}

}  // namespace slurmlens::usage
