#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "model/gpus/gpu_gres.h"
#include "model/gpus/gpu_set.h"
#include "model/site/partition.h"
#include "model/site/slurm_version.h"
#include "model/skipped.h"
#include "model/warnings.h"

namespace slurmlens {

// A node's GPUs of one GRES type. shared <= allocated <= total.
struct NodeGpus {
  std::string type;  // Empty if untyped.
  uint32_t total = 0;
  uint32_t allocated = 0;
  uint32_t shared = 0;     // Allocated through shards or MPS, not as whole GPUs.
  std::string gres{kGpu};  // The GRES's name, as the node spells it.

  bool operator==(const NodeGpus&) const = default;
};

// A node's GRES of one name and type that is not whole GPUs.
struct NodeGres {
  std::string name;
  std::string type;
  uint64_t total = 0;
  std::optional<uint64_t> free;  // Of shards and MPS, Slurm tells it only from 23.11.
  uint64_t free_on_one_gpu = 0;  // With `free`, for those two.
};

// Whether the model is a MIG slice, such as "1g.10gb" or "nvidia_a100_3g.39gb".
inline bool IsSlice(std::string_view model) {
  const size_t mark = model.rfind("g.");
  return mark != model.npos && mark > 0 && IsDigit(model[mark - 1]) &&
         model.find("gb", mark) != model.npos;
}

// What `sinfo` does not print about a node.
struct NodeDetails {
  std::string address;
  std::string owner;  // The user of an --exclusive=user job.
  std::optional<uint32_t> effective_cpus;
  uint64_t system_memory_bytes = 0;  // MemSpecLimit.
  uint32_t cpus_per_core = 1;
  std::string host_name;  // Empty if it is the node's name, or is not known.
  uint16_t sockets = 1;
  uint16_t restricted_cores_per_gpu = 0;  // Only jobs with that GPU get them.
  std::string mcs_label;
  uint64_t tmp_bytes = 0;  // TmpDisk.
};

struct Node {
  std::string name;
  std::string state;               // Upper case: "MIXED".
  std::vector<std::string> flags;  // Upper case: "DRAIN".
  std::string reason;
  std::optional<UnixTime> reason_time;
  std::string reason_user;
  std::vector<std::string> partitions;
  bool in_no_partition = false;  // Otherwise an empty list means that the input does not say.
  std::vector<std::string> features;
  uint32_t cpus = 0;
  uint32_t allocated_cpus = 0;
  uint64_t memory_bytes = 0;
  uint64_t allocated_memory_bytes = 0;
  std::vector<NodeGpus> gpus;
  std::vector<GpuSet> held_gpus;  // For each of `gpus`, as far as Slurm lists them. Or empty.
  uint32_t gpu_sockets = 0;       // To how many sockets its GPUs are bound. 0 if they are not.
  std::vector<NodeGres> other_gres;
  NodeDetails details;  // Set only by cache files. The layout's details override these.
};

struct NodeTable {
  std::vector<Node> nodes;            // In natural order of their names, without FUTURE nodes.
  std::vector<Partition> partitions;  // As far as the input describes them.
  std::optional<SlurmVersion> slurm_version;  // Of the Slurm that wrote a cache file.
  std::string uncounted_gres;  // A GRES that is named like a GPU, and not in --gpu-gres.
  std::vector<Warning> warnings;
  Skipped skipped;
};

}  // namespace slurmlens
