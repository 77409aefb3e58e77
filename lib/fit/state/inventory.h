#pragma once

// Each node with what it has, who holds it until when, and its reservations.

#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "fit/state/network.h"
#include "fit/state/node_set.h"
#include "fit/state/policy.h"

namespace slurmlens::fit {

// A time in seconds since 1970, or a length of time, that has no end. Sums of a few do not
// overflow.
inline constexpr int64_t kNoEnd = int64_t{1} << 40;

// What Slurm counts for a job without a time limit.
inline constexpr int64_t kYear = int64_t{365} * 24 * 3600;

// The latest end of a running job.
inline int64_t EndOf(const Job& job) {
  return job.expected_end_time && job.time_limit_seconds ? *job.expected_end_time : kNoEnd;
}

inline uint64_t DivideUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
// `a` less `b`, and at least 0.
inline uint64_t Less(uint64_t a, uint64_t b) { return a - std::min(a, b); }

// The GPUs that one set of `sbatch` flags selects.
struct GpuKind {
  std::string_view model;    // Empty for those of any model.
  std::string_view gres;     // Its name.
  std::string_view type;     // For --gres, unless they are untyped.
  std::string_view feature;  // For --constraint, if that names the model.
  NodeSet nodes;

  bool is_any() const { return model.empty(); }
};

// Memory is in MiB, here and in the rest of this layer.
struct NodeResources {
  uint64_t cpus = 0;
  uint64_t memory = 0;
  uint64_t gpus = 0;

  auto operator<=>(const NodeResources&) const = default;
};

inline NodeResources Larger(const NodeResources& a, const NodeResources& b) {
  return {std::max(a.cpus, b.cpus), std::max(a.memory, b.memory), std::max(a.gpus, b.gpus)};
}

// The running jobs of one QOS in one partition.
struct NodeJobGroup {
  const PartitionPolicy* partition;  // Null if it is gone.
  const Qos* qos;
  NodeSet nodes;
};

// A job's part on one node. For a job on several nodes it is an estimate. It repeats what a search
// needs of the job, because reading thousands of jobs would take most of the search's time.
struct NodeJob {
  const Job* job = nullptr;
  int64_t end = 0;
  uint32_t cpus = 0;
  uint32_t memory = 0;
  uint32_t gpus = 0;
  uint32_t priority = 0;
  uint32_t group = 0;          // A position in Inventory::job_groups.
  bool is_component = false;   // A heterogeneous job is preempted only if all of it may be.
  bool owns_node = false;      // It keeps other users off the node.
  bool shares_cpus = false;    // It has agreed to, or its partition forces it.
  bool may_be_shared = false;  // Its partition oversubscribes.
};

struct GpusOfKind {
  const GpuKind* kind;
  uint32_t total;
  uint32_t free;
};

enum class Readiness : uint8_t { kReady, kMustBoot, kSoon, kDown };

struct NodeState {
  NodeResources total;  // What jobs can have.
  NodeResources free;
  uint32_t cpus_per_unit = 1;  // Slurm rounds a job's CPUs up to a multiple of this.
  uint32_t cpus_per_core = 1;
  uint32_t position = 0;  // In natural order of the names.
  uint32_t restricted_cpus_per_gpu = 0;
  Readiness readiness = Readiness::kDown;
  bool reserved = false;     // Slurm says that a reservation of it has begun.
  bool shares_cpus = false;  // It has a job of a partition that oversubscribes.
  bool has_owner = false;    // It has a job that keeps other users off it.
  bool has_label = false;    // The layout names its owner or its MCS label.
  absl::InlinedVector<GpusOfKind, 1> gpus;
  std::vector<NodeJob> jobs;           // By their end.
  std::vector<uint32_t> reservations;  // Positions in Inventory::reservations.
  const Node* node = nullptr;
  const NodeDetails* details = nullptr;

  bool in_use() const { return free != total || !jobs.empty(); }
  // Of a kind, or of any model of its GRES.
  GpusOfKind Count(const GpuKind& kind) const;
};

// What some nodes have together.
struct Totals {
  void Add(const NodeState& node);

  uint64_t nodes = 0;
  uint64_t cpus = 0;
  uint64_t memory = 0;
  absl::flat_hash_map<const GpuKind*, uint64_t> gpus;
  uint64_t most_cpus = 0;            // Of one node.
  const NodeState* first = nullptr;  // By name.
};

// What a reservation has of one node. Slurm does not always tell how it is divided among nodes.
struct ReservedPart {
  NodeResources most;
  NodeResources least;
};

struct ReservedNodes {
  const Reservation* reservation;
  int64_t start;
  int64_t end;
  NodeSet nodes;
  absl::flat_hash_map<NodeId, ReservedPart> parts;  // Empty if it has whole nodes.
};

// Immutable. It points into the analysis, which must have a cluster.
struct Inventory {
  // Made on first demand.
  static const Inventory& Of(usage::DataView data);

  explicit Inventory(usage::DataView data);
  Inventory(const Inventory&) = delete;

  NodeSet NoNodes() const { return NodeSet(nodes.size()); }
  const NodeSet& NodesOf(const PartitionPolicy& partition) const {
    return partition_nodes[partition.position];
  }
  const Network& NetworkOf(const PartitionPolicy& partition) const {
    return networks.at(partition.rules->topology);
  }
  NodeSet NodesWith(std::string_view feature) const;
  const PartitionPolicy* PartitionOf(const NodeJob& holder) const {
    return job_groups[holder.group].partition;
  }
  std::optional<NodeId> FindNode(std::string_view name) const;
  const ReservedNodes* FindReservation(std::string_view name) const;

  const Policy& policy;
  // Tightest first: those without GPUs, and then by fewest free GPUs, CPUs and memory. So the first
  // nodes of a set are the ones to offer.
  std::vector<NodeState> nodes;
  std::vector<uint32_t> hardware;  // By node. Equal for those that have the same of everything.
  uint32_t hardware_count = 0;
  std::vector<NodeSet> hardware_nodes;  // By that number. Empty if there are very many.
  bool has_partial_reservations = false;
  bool has_pending_jobs = false;
  std::vector<NodeJobGroup> job_groups;
  std::deque<GpuKind> kinds;                // Each GRES also has one for any model.
  std::vector<ReservedNodes> reservations;  // By their start.
  std::vector<NodeSet> partition_nodes;
  std::vector<Totals> partition_totals;
  std::map<std::string_view, Network> networks;  // By the topology's name.
  Totals totals;
  NodeSet all;
  NodeSet up;  // Those that take jobs now or soon.
  NodeSet ready;
  NodeSet booting;
  NodeSet unused;
  NodeSet planned;
  NodeSet with_gpus;
  NodeSet with_free_gpus;
  NodeSet with_reservations;
  NodeSet powering_down;
  NodeSet with_sockets_in_use;  // It has several, and Slurm does not show which cores are free.
  NodeSet with_bound_gpus;
  uint64_t job_records = 0;  // As MaxJobCount counts them.
  absl::flat_hash_map<std::string_view, NodeId> by_name;
  absl::flat_hash_map<std::string_view, NodeSet> by_feature;
};

}  // namespace slurmlens::fit
