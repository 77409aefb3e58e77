#include "usage/access/access.h"

#include <span>

namespace slurmlens::usage {
namespace {

bool IsInAny(const std::vector<std::string>& groups, const std::vector<std::string>& listed) {
  return std::ranges::any_of(groups, [&](const auto& group) { return Contains(listed, group); });
}

}  // namespace

bool Allows(const AccessList& list, std::span<const std::string_view> names) {
  const auto named = [&](const std::string& entry) {
    return std::ranges::any_of(names, [&](auto name) { return EqualsIgnoringCase(name, entry); });
  };
  return list.allow.empty() ? std::ranges::none_of(list.deny, named)
                            : std::ranges::any_of(list.allow, named);
}

bool Allows(const AccessList& list, std::string_view name) { return Allows(list, {&name, 1}); }

bool IsOpenToGroups(const Submitter& submitter, const AccessList& list) {
  return list.allow.empty() || !submitter.groups || submitter.user == "root" ||
         IsInAny(*submitter.groups, list.allow);
}

std::vector<std::string_view> AccountAndParents(const AccountTree& tree,
                                                const Association& association) {
  std::vector<std::string_view> names;
  for (const Association* one : tree.Lineage(association)) {
    names.emplace_back(one->account);
    if (!one->parent.empty()) names.emplace_back(one->parent);
  }
  return names;
}

bool MayUse(const Submitter& submitter, const Association* association,
            const Reservation& reservation) {
  if (reservation.floats || submitter.user.empty()) return false;
  // Slurm turns a reservation's groups into its users, and may list neither.
  if (!reservation.groups.allow.empty()) {
    if (!submitter.groups || !IsInAny(*submitter.groups, reservation.groups.allow)) return false;
  } else if (!Allows(reservation.users, submitter.user)) {
    return false;
  }
  const AccessList& accounts = reservation.accounts;
  if (accounts.allow.empty() && accounts.deny.empty()) return true;
  if (association == nullptr) return false;
  // An account stands for those below it, unless users are named too.
  if (!submitter.config->enforces_associations || !reservation.users.allow.empty())
    return Allows(accounts, association->account);
  const AccountTree tree(submitter.associations, submitter.config->cluster_name);
  return Allows(accounts, AccountAndParents(tree, *association));
}

bool MayUse(const Submitter& submitter, const Reservation& reservation) {
  if (MayUse(submitter, nullptr, reservation)) return true;
  if (submitter.config == nullptr) return false;
  const AccountTree tree(submitter.associations, submitter.config->cluster_name);
  return std::ranges::any_of(tree.OfUser(submitter.user), [&](const Association* association) {
    return MayUse(submitter, association, reservation);
  });
}

}  // namespace slurmlens::usage
