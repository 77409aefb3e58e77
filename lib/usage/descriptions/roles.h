#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "usage/descriptions/description.h"

namespace slurmlens::usage {

struct Replica {
  uint32_t id = 0;
  JobId job;
  Phase phase = Phase::kUnknown;
  std::string_view node;  // Empty until it starts.
  std::optional<uint32_t> cpus;
  std::optional<uint64_t> memory_bytes;
  std::optional<uint32_t> gpus;
  std::span<const uint32_t> gpu_indices;
};

struct Role {
  std::string_view name;
  std::vector<Replica> replicas;  // By id.
};

inline constexpr size_t kMaxReplicas = 10000;

// One replica for each node of each task or component, up to kMaxReplicas. A one-node job named
// "role-N" is replica N of that role; in an array, whose tasks share a name, they are counted.
std::vector<Role> RolesOf(const Description& description);

}  // namespace slurmlens::usage
