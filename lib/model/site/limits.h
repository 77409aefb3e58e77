#pragma once

// The limits of QOS, associations and partitions. Memory is in MiB and time in seconds, but a
// limit on TRES-minutes is in minutes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/site/partition.h"
#include "model/skipped.h"

namespace slurmlens {

// Whose jobs count together.
enum class Pool : uint8_t { kJob, kUser, kAccount, kGroup };

enum class Measure : uint8_t {
  kAmount,
  kAmountPerNode,
  kLeastAmount,
  kRunMinutes,    // The amount times the minutes that are left of the time limit.
  kSpentMinutes,  // The amount times the minutes that have been used, with Slurm's decay.
  kTimeLimit,
  kSpentTime,
  kRunningJobs,
  kSubmittedJobs
};

struct LimitRule {
  std::string_view name;  // Slurm's word.
  Pool pool;
  Measure measure;
};

// In the order in which Slurm tries them. The last five are a partition's.
inline constexpr LimitRule kLimitRules[] = {
    {"GrpSubmitJobs", Pool::kGroup, Measure::kSubmittedJobs},
    {"MaxSubmitJobsPerAccount", Pool::kAccount, Measure::kSubmittedJobs},
    {"MaxSubmitJobsPerUser", Pool::kUser, Measure::kSubmittedJobs},
    {"MaxSubmitJobs", Pool::kUser, Measure::kSubmittedJobs},
    {"GrpJobs", Pool::kGroup, Measure::kRunningJobs},
    {"GrpWall", Pool::kGroup, Measure::kSpentTime},
    {"MaxJobsPerAccount", Pool::kAccount, Measure::kRunningJobs},
    {"MaxJobsPerUser", Pool::kUser, Measure::kRunningJobs},
    {"MaxJobs", Pool::kUser, Measure::kRunningJobs},
    {"MaxWall", Pool::kJob, Measure::kTimeLimit},
    {"GrpTRESMins", Pool::kGroup, Measure::kSpentMinutes},
    {"GrpTRES", Pool::kGroup, Measure::kAmount},
    {"GrpTRESRunMins", Pool::kGroup, Measure::kRunMinutes},
    {"MaxTRESRunMinsPerAccount", Pool::kAccount, Measure::kRunMinutes},
    {"MaxTRESRunMinsPerUser", Pool::kUser, Measure::kRunMinutes},
    {"MaxTRESMinsPerJob", Pool::kJob, Measure::kRunMinutes},
    {"MaxTRESPerJob", Pool::kJob, Measure::kAmount},
    {"MaxTRESPerNode", Pool::kJob, Measure::kAmountPerNode},
    {"MinTRESPerJob", Pool::kJob, Measure::kLeastAmount},
    {"MaxTRESPerAccount", Pool::kAccount, Measure::kAmount},
    {"MaxTRESPerUser", Pool::kUser, Measure::kAmount},
    {"MaxTime", Pool::kJob, Measure::kTimeLimit},
    {"MaxNodes", Pool::kJob, Measure::kAmount},
    {"MinNodes", Pool::kJob, Measure::kLeastAmount},
    {"MaxCPUsPerNode", Pool::kJob, Measure::kAmountPerNode},
    {"MaxMemPerNode", Pool::kJob, Measure::kAmountPerNode}};

// A name that is not in the table fails to compile.
consteval const LimitRule* RuleNamed(std::string_view name) {
  const LimitRule* rule = kLimitRules;
  while (rule->name != name) ++rule;
  return rule;
}

struct Limit {
  const LimitRule* rule = nullptr;
  Resource resource;
  uint64_t value = 0;
};

using Limits = std::vector<Limit>;  // In the order of kLimitRules.

struct Qos {
  std::string name;  // In lower case, as are the next.
  std::vector<std::string> preempts;
  std::optional<PreemptMode> preempt_mode;  // How its jobs are preempted. Absent: as the cluster's.
  bool preempts_within = false;
  bool preempts_by_priority = false;
  uint32_t grace_seconds = 0;
  std::optional<uint32_t> exempt_seconds;
  uint32_t priority = 0;
  double usage_factor = 1;
  std::optional<double> limit_factor;
  bool denies_on_limit = false;
  bool overrides_partition_qos = false;
  bool ignores_max_time = false;
  bool ignores_max_nodes = false;
  bool ignores_min_nodes = false;
  bool requires_reservation = false;
  bool is_relative = false;  // Its amounts are percentages.
  bool reserves_nodes = true;
  bool scales_time_limit = false;  // UsageFactorSafe.
  Limits limits;
  std::vector<terms::Unjudged> unjudged;
};

struct QosTable {
  const Qos* Find(std::string_view name) const {
    const auto found = by_name.find(std::string(name));
    return found == by_name.end() ? nullptr : &found->second;
  }

  absl::flat_hash_map<std::string, Qos> by_name;
  Skipped skipped;
};

// What the controller has on record of the past use of one association or QOS.
struct PastUse {
  uint64_t seconds = 0;
  std::vector<std::pair<std::string, uint64_t>> minutes;  // Of each TRES that GrpTRESMins limits.
  double fair_share = 0;                                  // From 0 to 1, to two decimals.
};

struct PastUses {
  // Names are in lower case.
  static std::string KeyOf(std::string_view account, std::string_view user,
                           std::string_view partition) {
    return std::string(account).append("|").append(user).append("|").append(partition);
  }

  absl::flat_hash_map<std::string, PastUse> of_associations;
  absl::flat_hash_map<std::string, PastUse> of_qos;
  Skipped skipped;
};

}  // namespace slurmlens
