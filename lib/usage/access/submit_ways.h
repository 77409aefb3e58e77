#pragma once

// The accounts and QOS with which a user may submit. docs/capacity.md has the rules.

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "usage/access/access.h"

namespace slurmlens::usage {

// How to submit to a partition. A name is empty if it is unknown or none is needed.
struct SubmitOptions {
  std::string account;
  std::string qos;
  // Whether sbatch needs the flag: the user's default is not allowed there, or is unknown.
  bool name_account = false;
  bool name_qos = false;
  const Association* association = nullptr;  // Null if it is unknown.
  // Small numbers that one SubmitWays gives to each association and each QOS.
  uint32_t association_number = 0;
  uint32_t qos_number = 0;
};

// The options that every user needs for this partition: its QOS, if it allows only one.
SubmitOptions OptionsForAnyone(const Partition& partition, const ControllerConfig* config);

// Makes each way once, however many partitions have it. Not thread-safe.
class SubmitWays {
 public:
  // `submitter` must outlive it. Where a job may name any QOS, `qos` is among the ways.
  explicit SubmitWays(const Submitter& submitter, std::string_view qos = {});

  // Each way that passes the partition's lists, the defaults first. They last as long as this.
  std::vector<const SubmitOptions*> In(const Partition& partition);
  // Whether a job could be submitted there and start, without a reservation.
  bool Admits(const PartitionUsage& partition);

 private:
  struct Membership {
    const Association* association;
    std::vector<std::string_view> accounts;  // Those that stand for it in a partition's list.
    bool is_default;
    std::string usual_qos;
    std::vector<uint32_t> qos;
    std::vector<const SubmitOptions*> by_qos;  // Null until a partition has it.
  };

  uint32_t NumberOf(std::string_view qos);
  const SubmitOptions* WayOf(Membership& membership, uint32_t qos);
  bool HoldsIn(const Association& association, const std::string& partition) const;
  std::vector<uint32_t> UnenforcedQos(const Membership& membership, const AccessList& list);
  std::vector<const SubmitOptions*> Only(SubmitOptions options);

  const Submitter& submitter_;
  const std::string named_qos_;
  std::vector<Membership> memberships_;
  std::vector<const Association*> for_one_partition_;
  std::vector<std::string> qos_names_;
  absl::flat_hash_map<std::string, uint32_t> qos_numbers_;
  std::deque<SubmitOptions> ways_;
};

}  // namespace slurmlens::usage
