#pragma once

// Who may submit to a partition. docs/capacity.md has the rules.

#include <optional>
#include <string>
#include <vector>

#include "model/accounting.h"
#include "usage/cluster.h"

namespace slurmlens::usage {

// What is known of one user. What is null is unknown, and bars nothing.
struct Applicant {
  std::string user;
  const ControllerConfig* config = nullptr;
  const Associations* associations = nullptr;  // Ignored without `config`.
  std::string default_account;                 // Empty if unknown.
  std::optional<std::vector<std::string>> groups;
};

// How to submit to a partition. A name is empty if it is unknown or none is needed.
struct Ticket {
  std::string account;
  std::string qos;
  // The user's default would not do, or is not known to.
  bool name_account = false;
  bool name_qos = false;

  bool operator==(const Ticket&) const = default;
};

// Nothing if the user may not submit to it. Prefers the user's defaults.
std::optional<Ticket> Admit(const Applicant& applicant, const PartitionUsage& partition);

// What anyone must name who submits to it: its QOS, if it allows only one.
Ticket TicketForAnyone(const Partition& partition, const ControllerConfig* config);

}  // namespace slurmlens::usage
