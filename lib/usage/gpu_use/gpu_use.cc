#include "usage/gpu_use/gpu_use.h"

namespace slurmlens::usage {
namespace {

using Holder = GpuHolders::Holder;
using NodeFacts = GpuHolders::NodeFacts;

struct JoinedNode {
  const HostGpus* samples = nullptr;
  bool is_named = false;  // By a series' own host label.
  GpuSet claimed = 0;     // By the jobs whose indices are known.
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
      use_.has_unmeasured_node |= facts.total > 0 && nodes_[i].samples == nullptr;
      if (nodes_[i].doubt == Doubt::kMismatch) AddMismatch(facts.name, previous);
    }
    use_.jobs.reserve(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) AddJob(holders_.holders()[i], indices[i]);
    const std::optional<Moment>& read = snapshot_.health(SourceId::kJobs).collected;
    use_.is_before_queue = read && use_.measurements->time <= read->wall;
    const uint64_t allocated = holders_.allocated_gpus();
    use_.unmeasured = allocated - std::min(allocated, use_.measured);
  }

 private:
  void AddHost(const HostGpus& gpus, JoinedNode& node) {
    if (node.samples == nullptr) {
      node.samples = &gpus;
      ++use_.measured_nodes;
    } else {
      use_.merged_hosts.emplace_back(*node.samples).Add(gpus);
      node.samples = &use_.merged_hosts.back();
    }
  }

  // An exporter in a container names that. Its `instance` then stands in, but only for a node that
  // no series names: it may also be a gateway that serves other hosts.
  void MatchHosts() {
    std::vector<std::pair<const GpuHost*, const HostGpus*>> unknown;
    for (const auto& [host, gpus] : use_.measurements->hosts) {
      const uint32_t node = holders_.host_names().Find(host.name);
      node == kUnknownNode ? void(unknown.emplace_back(&host, &gpus)) : AddHost(gpus, nodes_[node]);
    }
    for (JoinedNode& node : nodes_) node.is_named = node.samples != nullptr;
    for (const auto& [host, gpus] : unknown) {
      const uint32_t node = holders_.host_names().Find(host->instance);
      node == kUnknownNode || nodes_[node].is_named ? use_.unmatched_hosts.push_back(host->name)
                                                    : AddHost(*gpus, nodes_[node]);
    }
    std::vector<std::string_view>& unmatched = use_.unmatched_hosts;
    std::ranges::sort(unmatched, NaturalLess);
    unmatched.erase(std::unique(unmatched.begin(), unmatched.end()), unmatched.end());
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
    const double settled = use_.changes->LastRelease(facts.name) + use_.sample_delay();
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
    use.running_since =
        std::max(holder.run.start_time, use_.changes->LastResume(holder.run.raw_id));
    if (holder.is_running && holder.run.start_time != 0 &&
        use.running_since + use_.sample_delay() < end_) {
      use_.lacks_indices = use_.lacks_indices || (indices == nullptr && !holder.has_shards);
      if (indices != nullptr) ListSamples(holders_.NodesOf(holder), *indices, held, use);
    }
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

  // By index. Null if it is not known which of them are `gpus`.
  const std::vector<GpuSample>* SamplesWith(uint32_t position, GpuSet gpus) const {
    const NodeFacts& facts = holders_.nodes()[position];
    const JoinedNode& node = nodes_[position];
    if ((gpus & (node.claimed_twice | ~facts.held.value_or(gpus))) != 0) return nullptr;
    const HostGpus& host = *node.samples;
    if (host.without_index.empty()) return &host.by_index;
    // To a job that holds all of them, it does not matter which is which.
    const bool holds_all = host.by_index.empty() && host.without_index.size() == facts.total &&
                           CountOf(gpus) == facts.total;
    return holds_all ? &host.without_index : nullptr;
  }

  void ListSamples(std::span<const uint32_t> nodes, const JobGpuIndices& indices, uint32_t held,
                   JobGpuUse& use) {
    std::vector<const GpuSample*>& all = use_.samples;
    use.first_sample = all.size();
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i] == kUnknownNode || nodes_[nodes[i]].doubt != Doubt::kNone) continue;
      const std::vector<GpuSample>* samples = SamplesWith(nodes[i], indices[i]);
      ForEachIndex(samples != nullptr ? indices[i] : 0, [&](uint32_t index) {
        if (index < samples->size() && (*samples)[index].is_known())
          all.push_back(&(*samples)[index]);
      });
    }
    use.sample_count = all.size() - use.first_sample == held ? held : 0;
  }

  Doubt Measure(uint32_t position, GpuSet gpus, JobGpuUse& use, JobGpuUse::OnNode& on_node) const {
    const std::vector<GpuSample>* found = SamplesWith(position, gpus);
    if (found == nullptr) return Doubt::kNoIndices;
    const std::vector<GpuSample>& samples = *found;
    use.lacks_order = use.lacks_order || !nodes_[position].samples->without_index.empty();
    on_node.node = &holders_.nodes()[position];
    Doubt doubt = Doubt::kNoSamples;
    ForEachIndex(gpus, [&](uint32_t index) {
      if (index < samples.size() && samples[index].is_unreadable) doubt = Doubt::kBadSamples;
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
    return on_node.measured == gpus ? Doubt::kNone : doubt;
  }

  const Snapshot& snapshot_;
  const CountingRules& rules_;
  const GpuHolders& holders_;
  GpuUse& use_;
  std::vector<JoinedNode> nodes_;  // Beside the cluster's.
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
