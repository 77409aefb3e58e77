#pragma once

// Joins the GPUs' measurements with the jobs that hold them. docs/unused-gpus.md has the rules.
//
// To call a GPU unused accuses its holder. So each doubt about a sample, a time or an index leaves
// the GPU unmeasured, with the reason.

#include <array>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "model/snapshot.h"
#include "usage/gpu_use/gpu_changes.h"
#include "usage/gpu_use/gpu_holders.h"

namespace slurmlens::usage {

enum class Doubt : uint8_t {
  kNone,
  kYoung,
  kSuspended,
  kShared,
  kSlices,
  kNoIndices,
  kNoSamples,
  kMismatch,
  kOldQueue,
  kBadSamples
};
inline constexpr std::array<std::string_view, 10> kDoubtNames = {
    "",           "young",      "suspended", "shared",    "mig",
    "no_indices", "no_samples", "mismatch",  "old_queue", "bad_samples"};

struct JobGpuUse {
  struct OnNode {
    const GpuHolders::NodeFacts* node = nullptr;  // Set if any GPU is measured.
    GpuSet measured = 0;
    GpuSet unused = 0;
  };

  const Job* job = nullptr;
  uint32_t measured = 0;
  uint32_t unused = 0;  // Among the measured.
  uint32_t unmeasured = 0;
  Doubt doubt = Doubt::kNone;  // The first that left a GPU unmeasured.
  bool lacks_memory = false;
  bool lacks_order =
      false;  // The exporter gives no indices, so `by_node` has only the counts right.
  // Sums over the measured GPUs.
  double busy = 0;
  uint64_t memory_bytes = 0;
  absl::InlinedVector<OnNode, 1> by_node;  // In the order of Job::nodes, or empty.
  // Where the latest sample of each of its GPUs is this job's: their place in GpuUse::samples.
  uint32_t first_sample = 0;
  uint32_t sample_count = 0;
  UnixTime running_since = 0;  // Its start, or when it was last resumed.
};

// Immutable. It keeps the jobs and the measurements alive.
struct GpuUse {
  // Null for a job without GPUs, and for another run than the queue has.
  const JobGpuUse* Find(const Job& job) const;
  std::span<const GpuSample* const> SamplesOf(const JobGpuUse& use) const {
    return std::span(samples).subspan(use.first_sample, use.sample_count);
  }
  // For how many seconds a GPU's latest sample may still show a job that has ended.
  uint32_t sample_delay() const { return std::min(measurements->window_seconds(), 120U); }

  std::shared_ptr<const GpuChanges> changes;
  std::shared_ptr<const GpuMeasurements> measurements;  // If it is null, all below is empty.
  std::shared_ptr<const NodeLayout> node_layout;        // That `holders` has its host names from.
  std::shared_ptr<const GpuHolders> holders;
  std::vector<JobGpuUse> jobs;  // In the queue's order.
  std::vector<const GpuSample*> samples;
  std::list<HostGpus> merged_hosts;  // Of the nodes that go by several names.
  bool is_before_queue = false;      // The measurements are older than the reading of the queue.
  uint64_t measured = 0;
  uint64_t unmeasured = 0;  // All other allocated GPUs, shared ones too.
  size_t measured_nodes = 0;
  bool has_unmeasured_node = false;               // One with GPUs matches no host.
  std::vector<std::string_view> unmatched_hosts;  // In natural order.
  bool lacks_indices = false;                     // Of a job that is old enough to be judged.
  // Nodes with a busy GPU that Slurm calls free: in how many readings of the queue in a row, and
  // those where that has lasted, in natural order.
  absl::flat_hash_map<std::string, int> mismatch_readings;
  std::vector<std::string> mismatched_nodes;
};

// `snapshot` must have jobs. `previous` may be null.
GpuUse JoinGpuUse(const Snapshot& snapshot, const Cluster& cluster, const GpuUse* previous);

}  // namespace slurmlens::usage
