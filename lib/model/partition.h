#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace slurmlens {

// An Allow/Deny pair of a partition. An empty `allow` admits all; otherwise `deny` is ignored.
struct AccessList {
  std::vector<std::string> allow;
  std::vector<std::string> deny;
};

struct PartitionRules {
  AccessList accounts;
  AccessList qos;
  AccessList groups;
  bool root_only = false;
  bool requires_reservation = false;
  bool exclusive_user = false;
  bool whole_nodes = false;  // OverSubscribe=EXCLUSIVE.
  uint32_t min_nodes = 0;
  std::optional<uint32_t> max_nodes;
  std::optional<uint32_t> max_cpus_per_node;
  std::optional<uint64_t> max_memory_per_node_bytes;
  bool has_nodes =
      false;  // Even if Slurm hides them all, as up to 22.05 when they are powered down.
};

struct Partition {
  std::string name;
  std::string state;  // Upper case: "UP". Empty if unknown.
  std::optional<bool> hidden;
  std::optional<bool> is_default;
  std::optional<uint32_t> max_time_seconds;
  std::optional<uint32_t> default_time_seconds;
  std::optional<PartitionRules> rules;
};

}  // namespace slurmlens
