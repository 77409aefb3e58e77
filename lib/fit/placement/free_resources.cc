#include "fit/placement/free_resources.h"

#include "fit/placement/sockets.h"
#include "fit/state/node_jobs.h"

namespace slurmlens::fit {

Sharing Sharing::In(const PartitionPolicy& partition, bool oversubscribes) {
  const PartitionRules& rules = *partition.rules;
  const bool has_own_rules =
      rules.max_cpus_per_node || rules.max_cpus_per_socket || rules.jobs_per_cpu > 1;
  return {.partition = has_own_rules ? &partition : nullptr,
          .owns_nodes = rules.exclusive_user,
          .shares_cpus = SharesCpus(rules, oversubscribes)};
}

uint64_t MaxCpusOn(const PartitionRules& rules, const NodeState& node) {
  return std::min<uint64_t>(
      rules.max_cpus_per_node.value_or(UINT32_MAX),
      uint64_t{rules.max_cpus_per_socket.value_or(UINT32_MAX)} * node.details->sockets);
}

bool FreeResourceFinder::IsKeptApartByUser(const NodeJob& holder) const {
  return (sharing_.owns_nodes || holder.owns_node) && holder.job->user != sharing_.user;
}

bool FreeResourceFinder::IsOfOtherUsers(NodeId id) const {
  const NodeState& node = inventory_.nodes[id];
  return (sharing_.owns_nodes || node.has_owner) &&
         std::ranges::any_of(node.jobs, [&](const NodeJob& one) { return IsKeptApartByUser(one); });
}

// Slurm does not mix jobs that share their CPUs with jobs that do not.
bool FreeResourceFinder::MayJoin(const NodeJob& holder) const {
  if (IsKeptApartByUser(holder)) return false;
  if (sharing_.shares_cpus) return holder.shares_cpus;
  return !holder.may_be_shared || inventory_.PartitionOf(holder) == sharing_.partition;
}

// Of a node that is in use. The layout is read less often than the jobs, and may name a past owner.
bool FreeResourceFinder::MayUseOwned(const NodeState& node) const {
  const NodeDetails& details = *node.details;
  if (!details.owner.empty() && details.owner != sharing_.user) return false;
  if (sharing_.owns_nodes && details.owner.empty() && node.jobs.empty()) return false;
  return details.mcs_label.empty() || details.mcs_label == sharing_.user ||
         details.mcs_label == sharing_.account;
}

// For reservations of only some of a node's cores and GPUs.
NodeResources FreeResourceFinder::BesideReservations(NodeId id, NodeResources free) const {
  const NodeState& node = inventory_.nodes[id];
  for (const uint32_t position : node.reservations) {
    const ReservedNodes& reserved = inventory_.reservations[position];
    if (reserved.parts.empty() || reserved.end <= now_) continue;
    NodeResources used;
    for (const NodeJob& holder : node.jobs) {
      if (holder.job->extras->reservation != reserved.reservation->name) continue;
      used.cpus += holder.cpus;
      used.gpus += holder.gpus;
    }
    const auto& [most, least] = reserved.parts.at(id);
    if (&reserved != sharing_.reservation) {
      const bool is_in_another =
          sharing_.reservation != nullptr && !sharing_.reservation->reservation->is_flexible;
      if (is_in_another || position >= sharing_.reservations_met) continue;
      free.cpus = Less(free.cpus, Less(most.cpus, used.cpus));
      free.gpus = Less(free.gpus, Less(most.gpus, used.gpus));
    } else if (!reserved.reservation->is_flexible) {
      free.cpus = std::min(free.cpus, Less(least.cpus, used.cpus));
      if (most.gpus > 0) free.gpus = std::min(free.gpus, Less(least.gpus, used.gpus));
    }
  }
  return free;
}

template <typename Fate>
std::optional<NodeResources> FreeResourceFinder::Without(NodeId id, Fate fate,
                                                         bool oversubscribed) const {
  const NodeState& node = inventory_.nodes[id];
  const NodeResources whole = shape_.Whole(node);
  NodeResources room = shape_.Free(node);
  NodeResources all_kinds = node.free;
  uint64_t cpus_left = 0;  // Of the jobs that stay.
  uint64_t own_cpus = 0;   // Of those in the same partition.
  uint64_t own_jobs = 0;
  bool any_stays = false;
  for (const NodeJob& holder : node.jobs) {
    const PreemptMode mode = fate(holder);
    if (mode == PreemptMode::kEnd) {
      room.memory += holder.memory;
      if (shape_.kind() != nullptr) room.gpus += GpusHeld(holder, node, *shape_.kind());
      all_kinds.gpus += holder.gpus;
    } else if (!MayJoin(holder)) {
      return std::nullopt;
    }
    if (mode != PreemptMode::kOff) {
      room.cpus += holder.cpus;
      continue;
    }
    any_stays = true;
    cpus_left += holder.cpus;
    if (inventory_.PartitionOf(holder) == sharing_.partition) {
      own_cpus += holder.cpus;
      ++own_jobs;
    }
  }
  // Slurm keeps a partition's jobs in as many rows as may share a CPU. The emptiest has no more
  // than the mean.
  if (oversubscribed) {
    const uint32_t rows = sharing_.partition->rules->jobs_per_cpu;
    room.cpus = Less(whole.cpus, cpus_left - own_cpus + (own_jobs < rows ? 0 : own_cpus / rows));
  } else {
    room.cpus = std::min(room.cpus, Less(whole.cpus, cpus_left));
  }
  room.memory = std::min(room.memory, whole.memory);
  room.gpus = std::min(room.gpus, whole.gpus);
  if (any_stays || room.cpus < whole.cpus || all_kinds.gpus < node.total.gpus ||
      (node.jobs.empty() && node.in_use())) {
    if (shape_.exclusive() || ((node.has_label || sharing_.owns_nodes) && !MayUseOwned(node)))
      return std::nullopt;
  }
  if (sharing_.partition != nullptr) {
    // CPUs that no known job holds may be this partition's.
    const uint64_t used = node.jobs.empty() ? whole.cpus - node.free.cpus : own_cpus;
    room.cpus = std::min(room.cpus, Less(MaxCpusOn(*sharing_.partition->rules, node), used));
  }
  if (inventory_.has_partial_reservations) room = BesideReservations(id, room);
  return room;
}

std::optional<NodeResources> FreeResourceFinder::Idle(NodeId id) const {
  const NodeState& node = inventory_.nodes[id];
  const bool is_plain = sharing_.partition == nullptr && !sharing_.owns_nodes &&
                        !sharing_.shares_cpus && !node.shares_cpus && !node.has_owner &&
                        !inventory_.has_partial_reservations;
  std::optional<NodeResources> free;
  if (!is_plain) {
    free = Without(id, [](const NodeJob&) { return PreemptMode::kOff; });
  } else if (!node.in_use() || (!shape_.exclusive() && (!node.has_label || MayUseOwned(node)))) {
    free = shape_.Free(node);  // On most nodes no job needs to be looked at.
  }
  if (free && shape_.binds_gpus() && inventory_.with_bound_gpus.Has(id))
    free = LikelyFreeOnGpuSockets(shape_, node, *free);
  return free;
}

std::optional<NodeResources> FreeResourceFinder::Oversubscribed(NodeId id) const {
  const Policy& policy = inventory_.policy;
  const auto is_exempt = [&](const NodeJob& holder) {
    const NodeJobGroup& group = inventory_.job_groups[holder.group];
    return policy.scheduling().exempts_from_turns && policy.preemption().takes_turns &&
           group.partition != nullptr &&
           holder.job->start_time.value_or(now_) +
                   policy.ExemptSeconds({group.partition, group.qos}) >
               now_;
  };
  const std::vector<NodeJob>& jobs = inventory_.nodes[id].jobs;
  if (jobs.empty() || std::ranges::any_of(jobs, is_exempt)) return std::nullopt;
  return Without(
      id, [](const NodeJob&) { return PreemptMode::kOff; }, /*oversubscribed=*/true);
}

std::optional<NodeResources> FreeResourceFinder::Preempting(NodeId id, const Preemptor& preemptor,
                                                            bool with_grace) const {
  const auto fate = [&](const NodeJob& holder) {
    const Preemptor::Effect effect = preemptor.EffectOn(holder);
    const bool at_once = effect.from <= now_ && (with_grace || effect.grace_seconds == 0);
    return at_once ? effect.mode : PreemptMode::kOff;
  };
  const auto stays = [&](const NodeJob& holder) { return fate(holder) == PreemptMode::kOff; };
  const std::vector<NodeJob>& jobs = inventory_.nodes[id].jobs;
  if (std::ranges::all_of(jobs, stays) || IsOfOtherUsers(id) ||
      (shape_.exclusive() && std::ranges::any_of(jobs, stays)))
    return std::nullopt;
  return Without(id, fate);
}

int64_t FreeResourceFinder::FreeAt(NodeId id, NodeAllocation share,
                                   const Preemptor& preemptor) const {
  const NodeState& node = inventory_.nodes[id];
  const auto holds = [&](const std::optional<NodeResources>& room) {
    return room && shape_.Holds(*room, share, node);
  };
  if (holds(Idle(id))) return now_;
  const bool may_preempt = preemptor.nodes().Has(id);
  const auto leaves_at = [&](const NodeJob& holder) {
    const Preemptor::Effect effect = may_preempt ? preemptor.EffectOn(holder) : Preemptor::Effect();
    return effect.mode == PreemptMode::kEnd
               ? std::min(holder.end, effect.from + effect.grace_seconds)
               : holder.end;
  };
  absl::InlinedVector<std::pair<int64_t, const NodeJob*>, 16> leaving;
  for (const NodeJob& holder : node.jobs) leaving.emplace_back(leaves_at(holder), &holder);
  if (may_preempt) std::sort(leaving.begin(), leaving.end());
  const NodeResources need = shape_.Need(share, node);
  NodeResources most = shape_.Free(node);  // Before the rules of sharing, which only take away.
  for (const auto& last : leaving) {
    if (last.first >= kNoEnd) break;
    most = {most.cpus + last.second->cpus, most.memory + last.second->memory,
            most.gpus + last.second->gpus};
    if (most.cpus < need.cpus || most.memory < need.memory || most.gpus < need.gpus) continue;
    const auto fate = [&](const NodeJob& holder) {
      return leaves_at(holder) <= last.first ? PreemptMode::kEnd : PreemptMode::kOff;
    };
    if (holds(Without(id, fate))) return last.first;
  }
  return kNoEnd;
}

}  // namespace slurmlens::fit
