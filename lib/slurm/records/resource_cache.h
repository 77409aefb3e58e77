#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "slurm/values/tres.h"

namespace slurmlens::slurm {

// ParseResources for the jobs of one table. It is the costliest part of reading a job, and most
// jobs ask for the same as many others. Not thread-safe.
class ResourceCache {
 public:
  struct Entry {
    Resources resources;               // Without gpu_types.
    CompactList<TypedGpus> gpu_types;  // In the arena, once for all entries that have the same.
    std::optional<uint32_t> gpus_per_node;  // What `per_node` alone asks for, if there is one.
  };

  // Both must outlive it.
  ResourceCache(const GpuGres& gpu_gres, CompactArena& arena)
      : gpu_gres_(gpu_gres), arena_(arena) {}

  // The entry is valid until the next call.
  absl::StatusOr<const Entry*> Parse(const ResourceFields& fields);

 private:
  CompactList<TypedGpus> InternTypes(std::vector<TypedGpus> types);

  const GpuGres& gpu_gres_;
  CompactArena& arena_;
  std::string key_;  // Kept for its capacity.
  absl::flat_hash_map<std::string, Entry> entries_;
  std::map<std::vector<std::pair<std::string, uint32_t>>, CompactList<TypedGpus>> types_;
};

}  // namespace slurmlens::slurm
