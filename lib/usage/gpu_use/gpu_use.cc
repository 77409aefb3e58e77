#include "usage/gpu_use/gpu_use.h"

#include <deque>

namespace slurmlens::usage {
namespace {

// For how long a GPU's latest sample may still show a job that has ended.
constexpr double kMaxSampleDelay = 120;

using Holder = GpuHolders::Holder;
using NodeFacts = GpuHolders::NodeFacts;

struct JoinedNode {
  const HostGpus* samples = nullptr;
  GpuSet claimed = 0;  // By the jobs whose indices are known.
  GpuSet claimed_twice = 0;
  Doubt doubt = Doubt::kNone;  // About all its GPUs.
};

class GpuJoin {
 public:
  GpuJoin(const Snapshot& snapshot, const CountingRules& rules, GpuUse& use)
      : snapshot_(snapshot),
        rules_(rules),
        holders_(*use.holders),
        use_(use),
        nodes_(holders_.nodes().size()),
        unused_below_(static_cast<float>(rules.gpu_unused_below)),
        window_(Seconds(use.measurements->window)),
        end_(Seconds(use.measurements->time.time_since_epoch())) {}

  void Run(const GpuUse* previous) {
    MatchHosts();
    const std::vector<const JobGpuIndices*> indices = ClaimGpus();
    const bool has_old_queue = HasOldQueue();
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const NodeFacts& facts = holders_.nodes()[i];
      nodes_[i].doubt = has_old_queue ? Doubt::kOldQueue : DoubtAbout(facts, nodes_[i]);
      if (nodes_[i].doubt == Doubt::kMismatch) AddMismatch(facts.name, previous);
    }
    use_.jobs.reserve(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) AddJob(holders_.holders()[i], indices[i]);
    const uint64_t allocated = holders_.allocated_gpus();
    use_.unmeasured = allocated - std::min(allocated, use_.measured);
  }

 private:
  void MatchHosts() {
    for (const auto& [host, gpus] : use_.measurements->hosts) {
      const uint32_t node = holders_.host_names().Find(host);
      if (node == kUnknownNode) continue;
      const HostGpus*& samples = nodes_[node].samples;
      if (samples == nullptr) {
        samples = &gpus;
        ++use_.measured_nodes;
      } else {
        merged_.emplace_back(*samples).Add(gpus);
        samples = &merged_.back();
      }
    }
  }

  // Returns each holder's indices, or null where they are not known.
  std::vector<const JobGpuIndices*> ClaimGpus() {
    std::vector<const JobGpuIndices*> all;
    all.reserve(holders_.holders().size());
    for (const Holder& holder : holders_.holders()) {
      const JobGpuIndices* indices =
          snapshot_.gpu_indices ? snapshot_.gpu_indices->Find(holder.run) : nullptr;
      all.push_back(indices != nullptr && !indices->empty() ? indices : nullptr);
      const std::span<const uint32_t> nodes = holders_.NodesOf(holder);
      for (size_t i = 0; all.back() != nullptr && i < nodes.size(); ++i) {
        if (nodes[i] == kUnknownNode) continue;
        JoinedNode& node = nodes_[nodes[i]];
        node.claimed_twice |= node.claimed & (*indices)[i];
        node.claimed |= (*indices)[i];
      }
    }
    return all;
  }

  // Jobs may have ended since, well within the window.
  bool HasOldQueue() const {
    const SourceHealth& health = snapshot_.health(SourceId::kJobs);
    return health.freshness != Freshness::kFresh && health.collected &&
           end_ - ToUnixTime(health.collected->wall) > std::max(window_ / 10, 5.0);
  }

  Doubt DoubtAbout(const NodeFacts& facts, const JoinedNode& node) const {
    if (facts.has_slices) return Doubt::kSlices;
    if (node.samples == nullptr) return Doubt::kNoSamples;
    if (node.samples->has_slices) return Doubt::kSlices;
    if (facts.has_several_gres) return Doubt::kNoIndices;
    return HasBusyFreeGpu(facts, node) ? Doubt::kMismatch : Doubt::kNone;
  }

  // Whether more GPUs are busy outside those known to be held than the rest of the allocation
  // explains. Use from before a job gave up GPUs on the node shows nothing.
  bool HasBusyFreeGpu(const NodeFacts& facts, const JoinedNode& node) const {
    const GpuSet held = facts.held.value_or(0) | node.claimed;
    const auto exceeds = [&](float GpuSample::*figure) {
      const auto is_busy = [&](const GpuSample& gpu) { return gpu.*figure >= unused_below_; };
      const HostGpus& samples = *node.samples;
      if (std::cmp_greater(std::ranges::count_if(samples.without_index, is_busy), facts.allocated))
        return true;
      GpuSet busy = 0;
      for (uint32_t index = 0; index < samples.by_index.size(); ++index)
        busy |= is_busy(samples.by_index[index]) ? GpuAt(index) : 0;
      return CountOf(busy | held) > std::max(facts.allocated, CountOf(held));
    };
    if (!exceeds(&GpuSample::peak)) return false;
    const double settled =
        use_.changes->LastRelease(facts.name) + std::min(window_, kMaxSampleDelay);
    const double start = end_ - window_;
    if (settled < start && use_.changes->known_since() < start) return true;
    return settled < end_ && exceeds(&GpuSample::latest);
  }

  // A job that has just started can be busy before the queue shows it.
  void AddMismatch(const std::string& node, const GpuUse* previous) {
    int readings = 1;
    if (previous != nullptr && previous->mismatch_readings.contains(node))
      readings = previous->mismatch_readings.at(node) + (previous->changes != use_.changes ? 1 : 0);
    const int enough = rules_.refreshes_before_gap_warning;
    use_.mismatch_readings[node] = std::min(readings, enough);
    if (readings >= enough) use_.mismatched_nodes.push_back(node);
  }

  Doubt DoubtAbout(const Holder& holder) const {
    if (holder.has_shards) return Doubt::kShared;
    if (holder.is_suspended) return Doubt::kSuspended;
    // Slurm's times are whole seconds.
    const auto is_in_window = [&](UnixTime time) { return time + 1.0 > end_ - window_; };
    if (!holder.is_running || holder.run.start_time == 0 || is_in_window(holder.run.start_time))
      return Doubt::kYoung;
    return is_in_window(use_.changes->LastResume(holder.run.raw_id)) ? Doubt::kSuspended
                                                                     : Doubt::kNone;
  }

  void AddJob(const Holder& holder, const JobGpuIndices* indices) {
    uint32_t held = 0;
    for (size_t i = 0; indices != nullptr && i < indices->size(); ++i)
      held += CountOf((*indices)[i]);
    held = std::max(held, holder.gpus);
    if (held == 0 && !holder.has_shards) {
      use_.lacks_indices = use_.lacks_indices || indices == nullptr;  // They may show GPUs.
      return;
    }
    JobGpuUse& use =
        use_.jobs.emplace_back(JobGpuUse{.job = holder.job, .doubt = DoubtAbout(holder)});
    if (use.doubt == Doubt::kNone) Judge(holders_.NodesOf(holder), indices, use);
    use_.lacks_indices = use_.lacks_indices || (indices == nullptr && !use.by_node.empty());
    use.unmeasured = held - use.measured;
    use_.measured += use.measured;
  }

  void Judge(std::span<const uint32_t> nodes, const JobGpuIndices* indices, JobGpuUse& use) const {
    use.by_node.resize(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (indices != nullptr && (*indices)[i] == 0) continue;
      Doubt doubt = nodes[i] == kUnknownNode ? Doubt::kNoSamples : nodes_[nodes[i]].doubt;
      if (doubt == Doubt::kNone && indices == nullptr) doubt = Doubt::kNoIndices;
      if (doubt == Doubt::kNone) doubt = Measure(nodes[i], (*indices)[i], use, use.by_node[i]);
      if (use.doubt == Doubt::kNone) use.doubt = doubt;
    }
  }

  Doubt Measure(uint32_t position, GpuSet gpus, JobGpuUse& use, JobGpuUse::OnNode& on_node) const {
    const NodeFacts& facts = holders_.nodes()[position];
    const JoinedNode& node = nodes_[position];
    if ((gpus & (node.claimed_twice | ~facts.held.value_or(gpus))) != 0) return Doubt::kNoIndices;
    // To a job that holds all of them, it does not matter which is which.
    const HostGpus& host = *node.samples;
    const bool is_ordered = host.without_index.empty();
    if (!is_ordered && !(host.by_index.empty() && host.without_index.size() == facts.total &&
                         CountOf(gpus) == facts.total))
      return Doubt::kNoIndices;
    const std::vector<GpuSample>& samples = is_ordered ? host.by_index : host.without_index;
    use.lacks_order = use.lacks_order || !is_ordered;
    on_node.node = &facts;
    ForEachIndex(gpus, [&](uint32_t index) {
      if (index >= samples.size() || !samples[index].is_known()) return;
      const GpuSample& sample = samples[index];
      on_node.measured |= GpuAt(index);
      if (sample.peak < unused_below_) on_node.unused |= GpuAt(index);
      use.busy += sample.mean;
      use.memory_bytes += sample.memory_bytes.value_or(0);
      use.lacks_memory = use.lacks_memory || !sample.memory_bytes;
    });
    use.measured += CountOf(on_node.measured);
    use.unused += CountOf(on_node.unused);
    return on_node.measured == gpus ? Doubt::kNone : Doubt::kNoSamples;
  }

  const Snapshot& snapshot_;
  const CountingRules& rules_;
  const GpuHolders& holders_;
  GpuUse& use_;
  std::vector<JoinedNode> nodes_;  // Beside the cluster's.
  std::deque<HostGpus> merged_;    // Of the nodes that go by several names.
  const float unused_below_;
  // In seconds.
  const double window_;
  const double end_;
};

}  // namespace

const JobGpuUse* GpuUse::Find(const Job& job) const {
  const auto found = std::ranges::lower_bound(jobs, KeyOf(job), {},
                                              [](const JobGpuUse& use) { return KeyOf(*use.job); });
  const bool is_same = found != jobs.end() && KeyOf(*found->job) == KeyOf(job) &&
                       found->job->start_time == job.start_time && HoldsResources(job);
  return is_same ? &*found : nullptr;
}

GpuUse JoinGpuUse(const Snapshot& snapshot, const Cluster& cluster, const GpuUse* previous) {
  GpuUse use{.changes = previous != nullptr ? previous->changes : nullptr,
             .measurements = snapshot.gpu_measurements,
             .node_layout = snapshot.layout.nodes};
  if (!use.changes || use.changes->jobs() != snapshot.jobs.get()) {
    const std::optional<Moment> read = snapshot.health(SourceId::kJobs).collected;
    // Measurements are served for a while after their window has ended.
    const Duration max_age = 2 * cluster.rules().gpu_usage_window + std::chrono::minutes(15);
    use.changes = std::make_shared<GpuChanges>(snapshot.jobs, read ? ToUnixTime(read->wall) : 0,
                                               use.changes.get(), max_age);
  }
  if (!use.measurements) return use;
  const bool has_holders = previous != nullptr && previous->holders &&
                           previous->holders->table() == snapshot.jobs.get() &&
                           previous->node_layout == snapshot.layout.nodes;
  use.holders =
      has_holders ? previous->holders : std::make_shared<GpuHolders>(snapshot.jobs, cluster);
  GpuJoin(snapshot, cluster.rules(), use).Run(previous);
  return use;
}

}  // namespace slurmlens::usage
