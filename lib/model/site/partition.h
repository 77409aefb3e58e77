#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/site/resource.h"
#include "terms/terms.h"

namespace slurmlens {

// An Allow/Deny pair of a partition. An empty `allow` admits all; otherwise `deny` is ignored.
struct AccessList {
  std::vector<std::string> allow;
  std::vector<std::string> deny;

  bool operator==(const AccessList&) const = default;
};

// An amount of memory for each node, or for each CPU.
struct MemoryAmount {
  uint64_t bytes = 0;
  bool per_cpu = false;

  bool operator==(const MemoryAmount&) const = default;
};

// DefMemPer… and MaxMemPer…, of a partition or of the cluster. UNLIMITED is absent.
struct MemorySettings {
  std::optional<MemoryAmount> by_default;
  std::optional<uint64_t> default_per_gpu;
  std::optional<MemoryAmount> max;
  std::optional<uint32_t> default_cpus_per_gpu;  // DefCpuPerGPU, which DefMemPerCPU multiplies.
  bool default_is_zero = false;  // DefMemPerCPU=0. Before 25.05 a partition's hides the cluster's.

  bool operator==(const MemorySettings&) const = default;
};

// What happens to a job that is preempted. It is cancelled or requeued with kEnd.
enum class PreemptMode : uint8_t { kOff, kEnd, kSuspend };

struct BillingWeight {
  Resource resource;
  double weight = 0;  // For each one, or each MiB.

  bool operator==(const BillingWeight&) const = default;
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
  MemorySettings memory;
  // Even if Slurm hides them all, as up to 22.05 when they are powered down.
  bool has_nodes = false;
  std::string nodes;    // A hostlist.
  std::string own_qos;  // In lower case. Its limits hold for all the partition's jobs.
  uint32_t tier = 1;
  uint32_t priority_factor = 1;
  std::optional<PreemptMode> preempt_mode;
  bool preempts_by_priority = false;  // Its jobs preempt only those of a lower one.
  uint32_t grace_seconds = 0;
  uint32_t jobs_per_cpu = 1;    // The count of OverSubscribe.
  bool forces_sharing = false;  // OverSubscribe=FORCE. With YES, a job must ask.
  bool refuses_root = false;
  std::optional<bool> allocates_sockets;  // Its own SelectTypeParameters: sockets, or else cores.
  std::optional<uint32_t> suspend_seconds;
  std::string topology;  // Empty for the cluster's default.
  std::optional<uint32_t> max_cpus_per_socket;
  std::vector<BillingWeight> billing_weights;
  std::vector<terms::Unjudged> unjudged;

  bool operator==(const PartitionRules&) const = default;
};

struct Partition {
  std::string name;
  std::string state;  // Upper case: "UP". Empty if unknown.
  std::optional<bool> hidden;
  std::optional<bool> is_default;
  std::optional<uint32_t> max_time_seconds;
  std::optional<uint32_t> default_time_seconds;
  std::optional<PartitionRules> rules;

  bool operator==(const Partition&) const = default;
};

}  // namespace slurmlens
