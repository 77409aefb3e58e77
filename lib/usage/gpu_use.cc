#include "usage/gpu_use.h"

#include <deque>

#include "usage/gpu_indices.h"
#include "usage/host_names.h"

namespace slurmlens::usage {
namespace {

// For how long a GPU's latest sample may still show a job that has ended.
constexpr double kMaxSampleDelay = 120;

struct JoinedNode {
  const HostGpus* samples = nullptr;
  GpuSet claimed = 0;  // By the jobs whose indices are known.
  GpuSet claimed_twice = 0;
  Doubt doubt = Doubt::kNone;  // About all its GPUs.
};

class GpuJoin {
 public:
  GpuJoin(const Snapshot& snapshot, const Cluster& cluster, GpuUse& use)
      : snapshot_(snapshot),
        cluster_(cluster),
        use_(use),
        nodes_(cluster.nodes().size()),
        unused_below_(static_cast<float>(cluster.rules().gpu_unused_below)),
        window_(Seconds(use.measurements->window)),
        end_(Seconds(use.measurements->time.time_since_epoch())) {}

  void Run(const GpuUse* previous) {
    MatchHosts();
    ListJobs();
    const bool has_old_queue = HasOldQueue();
    for (const NodeUsage& node : cluster_.nodes()) {
      JoinedNode& state = StateOf(node);
      state.doubt = has_old_queue ? Doubt::kOldQueue : DoubtAbout(node, state);
      if (state.doubt == Doubt::kMismatch) AddMismatch(node.node->name, previous);
    }
    for (JobGpuUse& job : use_.jobs) {
      Judge(job);
      use_.measured += job.measured;
    }
    const uint64_t allocated = cluster_.total().gpus[State::kAllocated];
    use_.unmeasured = allocated - std::min(allocated, use_.measured);
  }

 private:
  JoinedNode& StateOf(const NodeUsage& node) { return nodes_[&node - cluster_.nodes().data()]; }

  const JobGpuIndices::ByNode* IndicesOf(const Job& job) const {
    const JobGpuIndices* known = snapshot_.gpu_indices ? snapshot_.gpu_indices->Find(job) : nullptr;
    return known != nullptr && !known->by_node.empty() ? &known->by_node : nullptr;
  }

  void MatchHosts() {
    const HostNames names(cluster_);
    for (const auto& [host, gpus] : use_.measurements->hosts) {
      const NodeUsage* node = names.Find(host);
      if (node == nullptr) continue;
      const HostGpus*& samples = StateOf(*node).samples;
      if (samples == nullptr) {
        samples = &gpus;
        ++use_.measured_nodes;
      } else {
        merged_.emplace_back(*samples).Add(gpus);
        samples = &merged_.back();
      }
    }
  }

  void ListJobs() {
    for (const Job& job : snapshot_.jobs->jobs) {
      if (!MayHoldGpus(job) && !(HoldsResources(job) && job.resources->shards > 0)) continue;
      uint32_t held = 0;
      const JobGpuIndices::ByNode* indices = IndicesOf(job);
      for (size_t i = 0; indices != nullptr && i < indices->size(); ++i) {
        const GpuSet gpus = (*indices)[i];
        held += CountOf(gpus);
        const NodeUsage* node = cluster_.FindNode(job.nodes[i]);
        if (node == nullptr) continue;
        JoinedNode& state = StateOf(*node);
        state.claimed_twice |= state.claimed & gpus;
        state.claimed |= gpus;
      }
      held = std::max(held, job.gpus);
      if (held > 0 || job.resources->shards > 0)
        use_.jobs.push_back({.job = &job, .unmeasured = held});
    }
  }

  // Jobs may have ended since, well within the window.
  bool HasOldQueue() const {
    const SourceHealth& health = snapshot_.health(SourceId::kJobs);
    return health.freshness != Freshness::kFresh && health.collected &&
           end_ - ToUnixTime(health.collected->wall) > std::max(window_ / 10, 5.0);
  }

  Doubt DoubtAbout(const NodeUsage& node, const JoinedNode& state) const {
    const std::vector<NodeGpus>& gpus = node.node->gpus;
    if (std::ranges::any_of(gpus, IsSlice, &NodeGpus::type)) return Doubt::kSlices;
    if (state.samples == nullptr) return Doubt::kNoSamples;
    if (state.samples->has_slices) return Doubt::kSlices;
    if (std::ranges::any_of(gpus, [&](const NodeGpus& one) { return one.gres != gpus[0].gres; }))
      return Doubt::kNoIndices;
    return HasBusyFreeGpu(node, state) ? Doubt::kMismatch : Doubt::kNone;
  }

  // Whether more GPUs are busy outside those known to be held than the rest of the allocation
  // explains. Use from before a job gave up GPUs on the node shows nothing.
  bool HasBusyFreeGpu(const NodeUsage& node, const JoinedNode& state) const {
    const GpuSet held = HeldGpus(*node.node).value_or(0) | state.claimed;
    const uint64_t allocated = node.gpus[State::kAllocated];
    const auto exceeds = [&](float GpuSample::*figure) {
      const auto is_busy = [&](const GpuSample& gpu) { return gpu.*figure >= unused_below_; };
      const HostGpus& samples = *state.samples;
      if (std::cmp_greater(std::ranges::count_if(samples.without_index, is_busy), allocated))
        return true;
      GpuSet busy = 0;
      for (uint32_t index = 0; index < samples.by_index.size(); ++index)
        busy |= is_busy(samples.by_index[index]) ? GpuAt(index) : 0;
      return CountOf(busy & ~held) + CountOf(held) > std::max<uint64_t>(allocated, CountOf(held));
    };
    if (!exceeds(&GpuSample::peak)) return false;
    const double settled =
        use_.changes->LastRelease(node.node->name) + std::min(window_, kMaxSampleDelay);
    const double start = end_ - window_;
    if (settled < start && use_.changes->known_since() < start) return true;
    return settled < end_ && exceeds(&GpuSample::latest);
  }

  // A job that has just started can be busy before the queue shows it.
  void AddMismatch(const std::string& node, const GpuUse* previous) {
    int readings = 1;
    if (previous != nullptr && previous->mismatch_readings.contains(node))
      readings = previous->mismatch_readings.at(node) + (previous->changes != use_.changes ? 1 : 0);
    const int enough = cluster_.rules().refreshes_before_gap_warning;
    use_.mismatch_readings[node] = std::min(readings, enough);
    if (readings >= enough) use_.mismatched_nodes.push_back(node);
  }

  Doubt DoubtAbout(const Job& job) const {
    if (job.gpus == 0 && job.resources->shards > 0) return Doubt::kShared;
    if (job.phase == Phase::kSuspended || job.state == "STOPPED") return Doubt::kSuspended;
    // Slurm's times are whole seconds.
    const auto is_in_window = [&](UnixTime time) { return time + 1.0 > end_ - window_; };
    if (job.state != "RUNNING" || !job.start_time || is_in_window(*job.start_time))
      return Doubt::kYoung;
    return is_in_window(use_.changes->LastResume(job)) ? Doubt::kSuspended : Doubt::kNone;
  }

  void Judge(JobGpuUse& use) {
    const Job& job = *use.job;
    use.doubt = DoubtAbout(job);
    if (use.doubt != Doubt::kNone) return;
    const JobGpuIndices::ByNode* indices = IndicesOf(job);
    use.by_node.resize(job.nodes.size());
    for (size_t i = 0; i < job.nodes.size(); ++i) {
      if (indices != nullptr && (*indices)[i] == 0) continue;
      const NodeUsage* node = cluster_.FindNode(job.nodes[i]);
      Doubt doubt = node == nullptr ? Doubt::kNoSamples : StateOf(*node).doubt;
      if (doubt == Doubt::kNone)
        doubt = indices == nullptr ? Doubt::kNoIndices
                                   : Measure(*node, (*indices)[i], use, use.by_node[i]);
      if (use.doubt == Doubt::kNone) use.doubt = doubt;
    }
    use.unmeasured -= use.measured;
  }

  Doubt Measure(const NodeUsage& node, GpuSet gpus, JobGpuUse& use, JobGpuUse::OnNode& on_node) {
    const JoinedNode& state = StateOf(node);
    if ((gpus & (state.claimed_twice | ~HeldGpus(*node.node).value_or(gpus))) != 0)
      return Doubt::kNoIndices;
    // To a job that holds all of them, it does not matter which is which.
    const HostGpus& host = *state.samples;
    const bool is_ordered = host.without_index.empty();
    if (!is_ordered && !(host.by_index.empty() && host.without_index.size() == node.gpus.total() &&
                         CountOf(gpus) == node.gpus.total()))
      return Doubt::kNoIndices;
    const std::vector<GpuSample>& samples = is_ordered ? host.by_index : host.without_index;
    use.lacks_order = use.lacks_order || !is_ordered;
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
  const Cluster& cluster_;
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
             .measurements = snapshot.gpu_measurements};
  if (!use.changes || use.changes->jobs() != snapshot.jobs.get()) {
    const std::optional<Moment> read = snapshot.health(SourceId::kJobs).collected;
    // Measurements are served for a while after their window has ended.
    const Duration max_age = 2 * cluster.rules().gpu_usage_window + std::chrono::minutes(15);
    use.changes = std::make_shared<GpuChanges>(snapshot.jobs, read ? ToUnixTime(read->wall) : 0,
                                               use.changes.get(), max_age);
  }
  if (use.measurements) GpuJoin(snapshot, cluster, use).Run(previous);
  return use;
}

}  // namespace slurmlens::usage
