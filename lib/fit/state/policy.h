#pragma once

// The scheduler's settings: each partition's QOS, who may preempt whom, and who goes first.

#include <optional>
#include <string_view>
#include <vector>

#include "usage/access/associations.h"
#include "usage/analysis/data_view.h"

namespace slurmlens::fit {

struct PartitionPolicy {
  size_t position = 0;  // In Policy::partitions(), as in the cluster's.
  const Partition* partition = nullptr;
  const PartitionRules* rules = nullptr;  // The defaults where they are unknown.
  const Qos* qos = nullptr;               // Its own, if it has one and that is known.
  Limits limits;                          // MaxTime and the like.

  const std::string& name() const { return partition->name; }
};

// What decides a job's place in the queue, and whom it may preempt.
struct Rank {
  const PartitionPolicy* partition = nullptr;
  const Qos* qos = nullptr;  // May be null.
  bool in_reservation = false;
  uint32_t priority = 0;
  uint32_t job_number = UINT32_MAX;  // A job that is yet to be submitted has the highest.

  // Ascending in the order of the queue, but for preemption.
  using Order = std::pair<uint64_t, uint32_t>;
  Order Key() const {
    return {
        uint64_t{!in_reservation} << 63 |
            uint64_t{UINT16_MAX - std::min<uint32_t>(partition->rules->tier, UINT16_MAX)} << 32 |
            (UINT32_MAX - priority),
        job_number};
  }
};

// Immutable. It points into the analysis, which must have a cluster.
class Policy {
 public:
  // Made on first demand.
  static const Policy& Of(usage::DataView data);

  explicit Policy(usage::DataView data);
  Policy(const Policy&) = delete;

  const ControllerConfig* config() const { return config_; }  // May be null.
  const SchedulingConfig& scheduling() const { return scheduling_; }
  const usage::AccountTree& accounts() const { return accounts_; }
  const std::vector<PartitionPolicy>& partitions() const { return partitions_; }

  // Each is null if there is none, or it is unknown.
  const PartitionPolicy* FindPartition(std::string_view name) const;
  const Qos* FindQos(std::string_view name) const;
  const PastUse* PastUseOf(const Association& association) const;
  const PastUse* PastUseOf(const Qos& qos) const;

  // The least priority that Slurm would give a new job. Either pointer may be null.
  uint32_t PriorityOfNewJob(const PartitionPolicy& partition, const Qos* qos,
                            const Association* association) const;

  // Of a job in one of its partitions.
  Rank RankOf(const Job& job, const PartitionPolicy& partition) const;
  bool ComesBefore(const Rank& a, const Rank& b) const;

  // What happens to `other` if `one` needs its place.
  PreemptMode Preempts(const Rank& one, const Rank& other) const;
  uint32_t GraceSeconds(const Rank& preempted) const;
  uint32_t ExemptSeconds(const Rank& preempted) const;
  // Whether there can be a job that this one may preempt.
  bool MayPreempt(const Rank& rank) const;
  bool PreemptsWithin(const Qos& qos) const {
    return preemption_.within_qos || qos.preempts_within;
  }
  const PreemptionConfig& preemption() const { return preemption_; }
  bool has_grace_times() const { return has_grace_times_; }

 private:
  bool Outranks(const Rank& one, const Rank& other) const;

  const ControllerConfig* config_;
  SchedulingConfig scheduling_;
  PreemptionConfig preemption_;
  const PastUses* past_uses_;
  usage::AccountTree accounts_;
  std::vector<PartitionPolicy> partitions_;
  absl::flat_hash_map<std::string_view, const PartitionPolicy*> partitions_by_name_;
  absl::flat_hash_map<std::string_view, const Qos*> qos_by_name_;
  uint32_t max_qos_priority_ = 0;
  uint32_t max_partition_factor_ = 0;
  uint32_t lowest_tier_ = UINT32_MAX;
  bool has_grace_times_ = false;
};

// Whether any job could preempt one of this QOS in this partition. Nothing if that is not known.
// It takes microseconds, and needs no Policy.
std::optional<bool> IsPreemptible(usage::DataView data, std::string_view partition,
                                  std::string_view qos);

}  // namespace slurmlens::fit
