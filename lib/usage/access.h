#pragma once

// Who may submit to a partition or a reservation. docs/capacity.md has the rules.

#include <optional>
#include <string>
#include <vector>

#include "model/accounting.h"
#include "usage/cluster.h"

namespace slurmlens::usage {

// What is known about one user. A null member is unknown, and then excludes no partition.
struct Submitter {
  std::string user;
  const ControllerConfig* config = nullptr;
  const Associations* associations = nullptr;  // Ignored without `config`.
  std::string default_account;                 // Empty if unknown.
  std::optional<std::vector<std::string>> groups;
};

// How to submit to a partition. A name is empty if it is unknown or none is needed.
struct SubmitOptions {
  std::string account;
  std::string qos;
  // Whether sbatch needs the flag: the user's default is not allowed there, or is unknown.
  bool name_account = false;
  bool name_qos = false;
  const Association* association = nullptr;  // Null if it is unknown.
};

// Each account and QOS with which the user passes the partition's lists, the defaults first. Where
// a job may name any QOS, `qos` is among them.
std::vector<SubmitOptions> WaysToSubmit(const Submitter& submitter, const Partition& partition,
                                        std::string_view qos = {});

// Nothing if the user may not submit to it. Prefers the user's defaults.
std::optional<SubmitOptions> Admit(const Submitter& submitter, const PartitionUsage& partition);

// The options that every user needs for this partition: its QOS, if it allows only one.
SubmitOptions OptionsForAnyone(const Partition& partition, const ControllerConfig* config);

bool Allows(const AccessList& list, std::string_view name);

// Whether the user is known to pass the reservation's lists of users, groups and accounts: with
// this association, which may be null, or with any.
bool MayUse(const Submitter& submitter, const Association* association,
            const Reservation& reservation);
bool MayUse(const Submitter& submitter, const Reservation& reservation);

}  // namespace slurmlens::usage
