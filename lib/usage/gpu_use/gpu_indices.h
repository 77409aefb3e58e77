#pragma once

#include <memory>
#include <vector>

#include "model/jobs/job_detail.h"
#include "model/snapshot.h"

namespace slurmlens::usage {

// Whether it has started, and may hold whole GPUs. Where GPUs are not a TRES, the queue does not
// show those of an --exclusive job.
inline bool MayHoldGpus(const Job& job) {
  return HoldsResources(job) && (job.gpus > 0 || job.options->exclusive);
}

// Each GRES counts its GPUs from 0, so on such a node an index names no one GPU.
bool HasSeveralGres(const Node& node);

// The GPUs that jobs hold whole on a node, if Slurm says which they are.
std::optional<GpuSet> HeldGpus(const Node& node);

// Makes the next table of jobs' GPU indices from a snapshot's. It keeps what is known of the jobs
// that still run, and adds what the nodes and cache files tell. Slurm must be asked for the rest.
class IndexUpdate {
 public:
  // `snapshot` must have jobs, and must outlive this. Jobs below `min_age` are not wanted yet.
  IndexUpdate(const Snapshot& snapshot, Duration min_age);

  // The jobs to ask Slurm about, in the queue's order.
  const std::vector<const Job*>& unknown() const { return unknown_; }
  // Takes those that it describes out of unknown().
  void AddListing(const PlacementTable& placements);
  // Settles the job, even if `placements` does not describe it. unknown() stays as it is.
  void AddLookup(const Job& job, const PlacementTable& placements);

  // Null if the snapshot's table is still right.
  std::shared_ptr<const GpuIndexTable> Finish() &&;

 private:
  void Add(const Job& job, JobGpuIndices by_node);

  const GpuIndexTable* const previous_;
  GpuIndexTable table_;
  std::vector<const Job*> unknown_;
  bool has_new_ = false;
};

}  // namespace slurmlens::usage
