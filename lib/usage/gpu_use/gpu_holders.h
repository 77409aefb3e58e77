#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/gpus/gpu_indices.h"
#include "usage/counting/cluster.h"
#include "usage/gpu_use/host_names.h"

namespace slurmlens::usage {

// The jobs that may hold GPUs, and the nodes, as of one reading of the queue. Measurements and
// indices arrive apart from the queue, and each is joined with this. So it repeats what a join
// needs in two small lists: going through the jobs and nodes each time would cost several times as
// much. Immutable. It keeps the jobs alive, but not the cluster, as the next is made while memory
// peaks.
class GpuHolders {
 public:
  struct NodeFacts {
    std::string name;
    // Each model with its GPUs, as far as they are known.
    absl::InlinedVector<std::pair<std::string, GpuSet>, 1> models;
    std::optional<GpuSet> held;  // As HeldGpus gives it.
    uint32_t total;
    uint32_t allocated;
    bool has_slices;
    bool has_several_gres;
  };

  struct Holder {
    const Job* job;
    RunKey run;
    uint32_t gpus;
    uint32_t first_node;  // In node_lists_.
    bool has_shards;
    bool is_suspended;
    bool is_running;  // Not so while its nodes boot.
  };

  GpuHolders(std::shared_ptr<const JobTable> jobs, const Cluster& cluster);

  const JobTable* table() const { return table_.get(); }
  uint64_t allocated_gpus() const { return allocated_gpus_; }
  const std::vector<NodeFacts>& nodes() const { return nodes_; }   // Beside the cluster's.
  const std::vector<Holder>& holders() const { return holders_; }  // In the queue's order.
  // Positions in nodes() or kUnknownNode, in the order of Job::nodes.
  std::span<const uint32_t> NodesOf(const Holder& holder) const {
    return std::span(node_lists_).subspan(holder.first_node, holder.run.nodes);
  }
  const HostNames& host_names() const { return host_names_; }

 private:
  const std::shared_ptr<const JobTable> table_;
  const uint64_t allocated_gpus_;
  const HostNames host_names_;
  std::vector<NodeFacts> nodes_;
  std::vector<Holder> holders_;
  std::vector<uint32_t> node_lists_;
};

}  // namespace slurmlens::usage
