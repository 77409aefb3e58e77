#include "usage/descriptions/roles.h"

#include <absl/container/flat_hash_map.h>

#include "base/text.h"

namespace slurmlens::usage {
namespace {

size_t ReplicaCount(const Job& job) {
  return job.nodes.empty() ? std::max(job.resources->node_count.value_or(1), 1U) : job.nodes.size();
}

// Slurm need not spread a job evenly, so its totals are never divided.
Replica ReplicaOn(const Job& job, size_t position) {
  Replica replica{.phase = job.phase, .gpus = job.gpus == 0 ? 0 : job.resources->gpus_per_node};
  if (position < job.nodes.size()) replica.node = job.nodes[position];
  if (ReplicaCount(job) == 1) {
    replica.cpus = job.resources->cpus;
    replica.memory_bytes = job.resources->memory_bytes;
    replica.gpus = job.gpus;
  }
  if (position >= job.extras->placements.size()) return replica;
  const Placement& placement = job.extras->placements[position];
  replica.node = placement.node;
  if (!replica.cpus) replica.cpus = placement.cpus;
  if (!replica.memory_bytes) replica.memory_bytes = placement.memory_bytes;
  uint32_t gpus = 0;
  for (const TypedGpus& typed : placement.gpus) gpus += typed.count;
  // A job that has ended keeps its nodes in Slurm's output, but not its GPUs.
  if (gpus > 0 || HoldsResources(job)) replica.gpus = gpus;
  replica.gpu_indices = placement.gpu_indices;
  return replica;
}

class RoleList {
 public:
  bool full() const { return count_ >= kMaxReplicas; }

  void Add(const Job& job, const JobId& id, bool may_be_numbered) {
    const size_t dash = job.name.view().rfind('-');
    std::optional<uint32_t> number;
    if (may_be_numbered && ReplicaCount(job) == 1 && dash != std::string_view::npos && dash > 0)
      number = ParseNumber<uint32_t>(job.name.view().substr(dash + 1));
    const std::string_view name = number ? job.name.view().substr(0, dash) : job.name;
    const auto [position, is_new] = positions_.try_emplace(name, roles_.size());
    Role* role = is_new ? &roles_.emplace_back(Role{name}) : &roles_[position->second];
    for (size_t i = 0; i < ReplicaCount(job) && !full(); ++i, ++count_) {
      Replica replica = ReplicaOn(job, i);
      replica.job = id;
      replica.id = number.value_or(role->replicas.size());
      role->replicas.push_back(replica);
    }
  }

  std::vector<Role> Finish() && {
    for (Role& role : roles_) std::ranges::stable_sort(role.replicas, {}, &Replica::id);
    return std::move(roles_);
  }

 private:
  std::vector<Role> roles_;
  absl::flat_hash_map<std::string_view, size_t> positions_;
  size_t count_ = 0;
};

}  // namespace

std::vector<Role> RolesOf(const Description& description) {
  RoleList roles;
  if (description.members.empty()) roles.Add(description.job, description.job.id, true);
  for (const Job* member : description.members) {
    if (roles.full()) break;
    if (!IsRemainder(*member)) roles.Add(*member, member->id, !description.is_array);
    for (const TaskRange& range : member->extras->task_ranges) {
      for (uint64_t task = range.first; task <= range.last && !roles.full(); task += range.step) {
        roles.Add(*member,
                  {member->id.number, JobId::Kind::kArrayTask, static_cast<uint32_t>(task)}, false);
      }
    }
  }
  return std::move(roles).Finish();
}

}  // namespace slurmlens::usage
