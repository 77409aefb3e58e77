#include "fit/state/node_jobs.h"

#include "fit/state/other_gres.h"

namespace slurmlens::fit {
namespace {

uint64_t Held(const Job& job, uint32_t NodeJob::*part) {
  if (part == &NodeJob::gpus) return job.gpus;
  if (part == &NodeJob::memory) return job.resources->memory_bytes.value_or(0) / kMiB;
  return job.phase == Phase::kSuspended ? 0 : job.resources->cpus.value_or(0);
}

// Jobs on one node are known exactly. The rest of what is allocated goes to the jobs on several
// nodes: all of it to one, or an even share of each one's total to several.
void Divide(NodeState& node, uint32_t NodeJob::*part, uint64_t NodeResources::*amount) {
  const uint64_t total = node.total.*amount;
  uint64_t exact = 0;
  size_t spread = 0;
  for (NodeJob& holder : node.jobs) {
    const uint64_t held = Held(*holder.job, part);
    holder.*part = std::min(held / holder.job->nodes.size(), total);
    holder.job->nodes.size() == 1 ? exact += holder.*part : spread += held > 0 ? 1 : 0;
  }
  node.free.*amount = std::min(node.free.*amount, total - std::min(total, exact));
  const uint64_t allocated = total - node.free.*amount;
  uint64_t rest = allocated - std::min(allocated, exact);
  for (NodeJob& holder : node.jobs) {
    const uint64_t held = Held(*holder.job, part);
    if (holder.job->nodes.size() == 1 || (part == &NodeJob::cpus && node.shares_cpus)) continue;
    holder.*part = std::min<uint64_t>(spread == 1 ? held : holder.*part, rest);
    rest -= holder.*part;
  }
  if (part != &NodeJob::gpus || node.node->other_gres.empty()) return;
  // A GPU that is shared out comes free with the last of its shares.
  const auto last_sharer =
      std::find_if(node.jobs.rbegin(), node.jobs.rend(), [](const NodeJob& one) {
        return SharesHeld(*one.job, "shard") + SharesHeld(*one.job, "mps") > 0;
      });
  if (last_sharer != node.jobs.rend()) last_sharer->gpus += rest;
}

NodeJob NodeJobOf(const Job& job, const PartitionPolicy* partition, uint32_t group) {
  static const PartitionRules kUnknown;
  const PartitionRules& rules = partition != nullptr ? *partition->rules : kUnknown;
  return {.job = &job,
          .end = EndOf(job),
          .priority = job.priority.value_or(0),
          .group = group,
          .is_component = job.id.kind == JobId::Kind::kComponent,
          .owns_node = job.owns_nodes || rules.exclusive_user,
          .shares_cpus = SharesCpus(rules, job.options->oversubscribes),
          .may_be_shared = rules.jobs_per_cpu > 1};
}

}  // namespace

void AddNodeJobs(const JobTable& jobs, Inventory& inventory) {
  const Policy& policy = inventory.policy;
  absl::flat_hash_map<std::pair<const PartitionPolicy*, const Qos*>, uint32_t> groups;
  for (const Job& job : jobs.jobs) {
    inventory.has_pending_jobs |= job.phase == Phase::kPending;
    inventory.job_records += job.tasks;
    if (!HoldsResources(job)) continue;
    const PartitionPolicy* partition =
        job.partitions.empty() ? nullptr : policy.FindPartition(job.partitions[0]);
    const Qos* qos = policy.FindQos(job.qos);
    const auto [group, is_new] = groups.try_emplace({partition, qos}, groups.size());
    if (is_new) inventory.job_groups.push_back({partition, qos, inventory.NoNodes()});
    const NodeJob holder = NodeJobOf(job, partition, group->second);
    for (const std::string_view name : job.nodes) {
      const std::optional<NodeId> id = inventory.FindNode(name);
      if (!id) continue;
      inventory.job_groups[holder.group].nodes.Add(*id);
      NodeState& node = inventory.nodes[*id];
      node.jobs.push_back(holder);
      node.has_owner |= holder.owns_node;
      node.shares_cpus |= holder.may_be_shared;
    }
  }
  for (NodeState& node : inventory.nodes) {
    std::ranges::sort(node.jobs, {}, &NodeJob::end);
    node.jobs.shrink_to_fit();
    Divide(node, &NodeJob::cpus, &NodeResources::cpus);
    Divide(node, &NodeJob::gpus, &NodeResources::gpus);
    if (policy.config() == nullptr || policy.config()->tracks_memory) {
      Divide(node, &NodeJob::memory, &NodeResources::memory);
    }
  }
}

uint32_t GpusHeld(const NodeJob& holder, const NodeState& node, const GpuKind& kind) {
  if (node.gpus.size() == 1) return holder.gpus;
  if (kind.is_any())
    return EqualsIgnoringCase(holder.job->options->gpu_gres, kind.gres) ? holder.gpus : 0;
  for (const TypedGpus& typed : holder.job->resources->gpu_types) {
    if (EqualsIgnoringCase(typed.type, kind.type)) return std::min(typed.count, holder.gpus);
  }
  return 0;
}

}  // namespace slurmlens::fit
