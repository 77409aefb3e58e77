#pragma once

// Who may submit to a partition or a reservation. docs/capacity.md has the rules.

#include <optional>
#include <string>
#include <vector>

#include "model/site/accounting.h"
#include "usage/access/associations.h"
#include "usage/counting/cluster.h"

namespace slurmlens::usage {

// What is known about one user. A null member is unknown, and then excludes no partition.
struct Submitter {
  std::string user;
  const ControllerConfig* config = nullptr;
  const Associations* associations = nullptr;  // Ignored without `config`.
  std::string default_account;                 // Empty if unknown.
  std::optional<std::vector<std::string>> groups;
};

// Whether the list allows something that has these names, such as an account and its parents.
bool Allows(const AccessList& list, std::span<const std::string_view> names);
bool Allows(const AccessList& list, std::string_view name);
bool IsOpenToGroups(const Submitter& submitter, const AccessList& list);
std::vector<std::string_view> AccountAndParents(const AccountTree& tree,
                                                const Association& association);

// Whether the user is known to pass the reservation's lists of users, groups and accounts: with
// this association, which may be null, or with any.
bool MayUse(const Submitter& submitter, const Association* association,
            const Reservation& reservation);
bool MayUse(const Submitter& submitter, const Reservation& reservation);

}  // namespace slurmlens::usage
