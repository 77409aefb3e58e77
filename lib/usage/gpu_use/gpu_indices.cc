#include "usage/gpu_use/gpu_indices.h"

#include "base/text.h"

namespace slurmlens::usage {
namespace {

// Each of these two is empty unless it accounts for all the job's GPUs.
JobGpuIndices FromPlacements(const Job& job, std::span<const Placement> placements) {
  if (placements.size() != job.nodes.size()) return {};
  JobGpuIndices by_node;
  uint64_t total = 0;
  for (const Placement& placement : placements) {
    uint64_t count = 0;
    for (const TypedGpus& gpus : placement.gpus) count += gpus.count;
    const std::optional<GpuSet> gpus = SetOf(placement.gpu_indices);
    if (!gpus || CountOf(*gpus) != count || placement.node != job.nodes[by_node.size()]) return {};
    by_node.push_back(*gpus);
    total += count;
  }
  return total >= job.gpus ? by_node : JobGpuIndices();
}

// The job's GPUs are among those that are held on its nodes. If there are no more, they are these.
JobGpuIndices FromNodes(const Job& job, const NodeTable& table) {
  JobGpuIndices by_node;
  uint64_t total = 0;
  for (const std::string_view name : job.nodes) {
    const auto node = std::ranges::lower_bound(table.nodes, name, NaturalLess, &Node::name);
    const std::optional<GpuSet> held =
        node != table.nodes.end() && node->name == name ? HeldGpus(*node) : std::nullopt;
    if (!held) return {};
    by_node.push_back(*held);
    total += CountOf(*held);
  }
  return total == job.gpus ? by_node : JobGpuIndices();
}

UnixTime TimeOf(const SourceHealth& health) {
  return health.collected ? ToUnixTime(health.collected->wall) : 0;
}

}  // namespace

bool HasSeveralGres(const Node& node) {
  return std::ranges::adjacent_find(node.gpus, std::not_equal_to(), &NodeGpus::gres) !=
         node.gpus.end();
}

std::optional<GpuSet> HeldGpus(const Node& node) {
  if (HasSeveralGres(node)) return std::nullopt;
  GpuSet listed = 0;
  for (const GpuSet gpus : node.held_gpus) listed |= gpus;
  uint32_t total = 0;
  uint32_t whole = 0;
  for (const NodeGpus& gpus : node.gpus) {
    total += gpus.total;
    whole += gpus.allocated - gpus.shared;
  }
  if (CountOf(listed) == whole) return listed;
  return whole == total && total <= kMaxGpusInSet ? std::optional(FirstGpus(total)) : std::nullopt;
}

IndexUpdate::IndexUpdate(const Snapshot& snapshot, Duration min_age)
    : previous_(snapshot.gpu_indices.get()) {
  const UnixTime nodes_time = TimeOf(snapshot.health(SourceId::kNodes));
  const UnixTime jobs_time = TimeOf(snapshot.health(SourceId::kJobs));
  if (previous_ != nullptr) table_.by_run.reserve(previous_->by_run.size());
  for (const Job& job : snapshot.jobs->jobs) {
    if (!MayHoldGpus(job) || !job.start_time) continue;
    const RunKey run = RunKey::Of(job);
    if (const JobGpuIndices* known = previous_ != nullptr ? previous_->Find(run) : nullptr) {
      table_.by_run.emplace(run, *known);
      continue;
    }
    if (job.state == "CONFIGURING") continue;  // A node that boots may not show its GPUs.
    JobGpuIndices by_node = FromPlacements(job, job.extras->placements);
    if (by_node.empty() && snapshot.nodes) {
      if (nodes_time <= *job.start_time) continue;  // The next reading of the nodes may tell.
      by_node = FromNodes(job, *snapshot.nodes);
    }
    if (!by_node.empty()) {
      Add(job, std::move(by_node));
    } else if (jobs_time >= *job.start_time + Seconds(min_age)) {
      unknown_.push_back(&job);
    }
  }
}

void IndexUpdate::Add(const Job& job, JobGpuIndices by_node) {
  table_.by_run.insert_or_assign(RunKey::Of(job), std::move(by_node));
  has_new_ = true;
}

void IndexUpdate::AddListing(const PlacementTable& placements) {
  std::erase_if(unknown_, [&](const Job* job) {
    JobGpuIndices by_node = FromPlacements(*job, placements.Of(*job));
    if (by_node.empty()) return false;
    Add(*job, std::move(by_node));
    return true;
  });
}

void IndexUpdate::AddLookup(const Job& job, const PlacementTable& placements) {
  Add(job, FromPlacements(job, placements.Of(job)));
}

std::shared_ptr<const GpuIndexTable> IndexUpdate::Finish() && {
  if (!has_new_ && previous_ != nullptr && previous_->by_run.size() == table_.by_run.size())
    return nullptr;
  return std::make_shared<GpuIndexTable>(std::move(table_));
}

}  // namespace slurmlens::usage
