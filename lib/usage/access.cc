#include "usage/access.h"

#include <set>
#include <span>

#include "usage/associations.h"

namespace slurmlens::usage {
namespace {

// Whether the list allows something that has these names, such as an account and its parents.
bool Passes(const AccessList& list, std::span<const std::string_view> names) {
  const auto named = [&](const std::string& entry) {
    return std::ranges::any_of(names, [&](auto name) { return EqualsIgnoringCase(name, entry); });
  };
  return list.allow.empty() ? std::ranges::none_of(list.deny, named)
                            : std::ranges::any_of(list.allow, named);
}

bool Passes(const AccessList& list, std::string_view name) { return Passes(list, {&name, 1}); }

bool IsInAny(const std::vector<std::string>& groups, const std::vector<std::string>& listed) {
  return std::ranges::any_of(groups, [&](const auto& group) { return Contains(listed, group); });
}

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

// One user's part of this cluster's associations.
class Memberships {
 public:
  explicit Memberships(const Submitter& submitter)
      : submitter_(submitter),
        config_(*submitter.config),
        tree_(submitter.associations, config_.cluster_name),
        own_(tree_.OfUser(submitter.user)) {}

  std::vector<SubmitOptions> All(const std::string& partition, const PartitionRules& rules,
                                 std::string_view qos) const {
    std::vector<SubmitOptions> all;
    for (const Association* association : own_) {
      if (HoldsIn(*association, partition) && PassesAccounts(*association, rules))
        AddOptions(*association, rules.qos, qos, all);
    }
    std::ranges::stable_sort(all, {}, [](const SubmitOptions& options) {
      return std::pair(options.name_account, options.name_qos);
    });
    if (config_.enforces_associations || !own_.empty()) return all;
    // Without enforcement, a user who has no association may name any account.
    SubmitOptions options = OptionsForAnyone({.rules = rules}, &config_);
    options.name_account = config_.account_lists_apply && !rules.accounts.allow.empty();
    if (options.name_account) options.account = rules.accounts.allow[0];
    return {options};
  }

 private:
  // In its partition, an association for one partition replaces the account's general one.
  bool HoldsIn(const Association& association, const std::string& partition) const {
    if (!association.partition.empty()) return EqualsIgnoringCase(association.partition, partition);
    return std::ranges::none_of(own_, [&](const Association* other) {
      return other->account == association.account &&
             EqualsIgnoringCase(other->partition, partition);
    });
  }

  bool PassesAccounts(const Association& association, const PartitionRules& rules) const {
    if (!config_.account_lists_apply ||
        (rules.accounts.allow.empty() && rules.accounts.deny.empty()))
      return true;
    return config_.account_lists_include_children
               ? Passes(rules.accounts, AccountAndParents(tree_, association))
               : Passes(rules.accounts, association.account);
  }

  std::string DefaultQos(const Association& association) const {
    if (!association.default_qos.empty()) return association.default_qos;
    if (association.qos.size() == 1) return association.qos[0];
    const Association* root = tree_.OfAccount("root");
    return root == nullptr || root->default_qos.empty() ? "normal" : root->default_qos;
  }

  bool IsDefaultAccount(const std::string& account) const {
    if (!submitter_.default_account.empty()) return account == submitter_.default_account;
    return std::ranges::all_of(own_, [&](auto* other) { return other->account == account; });
  }

  // Of those that any association names, the first by name. Empty if none does.
  std::string_view AnyQosThatPasses(const AccessList& list) const {
    std::set<std::string_view> names;
    for (const auto* all :
         {&submitter_.associations->of_accounts, &submitter_.associations->of_users}) {
      for (const auto& [owner, associations] : *all) {
        for (const Association& one : associations) names.insert(one.qos.begin(), one.qos.end());
      }
    }
    std::erase_if(names, [&](std::string_view qos) { return !Passes(list, qos); });
    return names.empty() ? std::string_view() : *names.begin();
  }

  void AddOptions(const Association& association, const AccessList& list, std::string_view named,
                  std::vector<SubmitOptions>& all) const {
    const std::string usual = DefaultQos(association);
    std::vector<std::string> choices;
    const auto add = [&](std::string_view qos) {
      if (!qos.empty() && Passes(list, qos) && !Contains(choices, ToLower(qos)))
        choices.push_back(ToLower(qos));
    };
    for (const std::string& qos : association.qos) add(qos);
    // Where QOS is not enforced, a job may name any.
    if (!config_.enforces_qos) {
      for (const std::string& qos : list.allow) add(qos);
      add(usual);
      add(named);
      if (choices.empty()) add(AnyQosThatPasses(list));
    }
    for (const std::string& qos : choices) {
      all.push_back({.account = association.account,
                     .qos = qos,
                     .name_account = !IsDefaultAccount(association.account),
                     .name_qos = qos != usual,
                     .association = &association});
    }
  }

  const Submitter& submitter_;
  const ControllerConfig& config_;
  const AccountTree tree_;
  const std::vector<const Association*> own_;
};

}  // namespace

std::vector<SubmitOptions> WaysToSubmit(const Submitter& submitter, const Partition& partition,
                                        std::string_view qos) {
  if (!partition.rules) return {SubmitOptions()};
  const PartitionRules& rules = *partition.rules;
  if (rules.root_only || !IsOpenToGroups(submitter, rules.groups)) return {};
  const ControllerConfig* config = submitter.config;
  if (config == nullptr || (config->has_accounting && submitter.associations == nullptr))
    return {OptionsForAnyone(partition, config)};
  return Memberships(submitter).All(partition.name, rules, qos);
}

std::optional<SubmitOptions> Admit(const Submitter& submitter, const PartitionUsage& usage) {
  const Partition& partition = usage.partition;
  const std::optional<PartitionRules>& rules = partition.rules;
  if ((usage.nodes.empty() && !(rules && rules->has_nodes)) || partition.state == "DRAIN" ||
      partition.state.starts_with("INACT") || (rules && rules->requires_reservation)) {
    return std::nullopt;
  }
  std::vector<SubmitOptions> ways = WaysToSubmit(submitter, partition);
  if (ways.empty()) return std::nullopt;
  return std::move(ways[0]);
}

SubmitOptions OptionsForAnyone(const Partition& partition, const ControllerConfig* config) {
  const bool has_qos = config != nullptr && config->has_accounting;
  if (!has_qos || !partition.rules || partition.rules->qos.allow.size() != 1) return {};
  return {.qos = partition.rules->qos.allow[0], .name_qos = true};
}

bool Allows(const AccessList& list, std::string_view name) { return Passes(list, name); }

bool MayUse(const Submitter& submitter, const Association* association,
            const Reservation& reservation) {
  if (!reservation.takes_jobs || submitter.user.empty()) return false;
  // Slurm turns a reservation's groups into its users, and may list neither.
  if (!reservation.groups.allow.empty()) {
    if (!submitter.groups || !IsInAny(*submitter.groups, reservation.groups.allow)) return false;
  } else if (!Passes(reservation.users, submitter.user)) {
    return false;
  }
  const AccessList& accounts = reservation.accounts;
  if (accounts.allow.empty() && accounts.deny.empty()) return true;
  if (association == nullptr) return false;
  // An account stands for those below it, unless users are named too.
  if (!submitter.config->enforces_associations || !reservation.users.allow.empty())
    return Passes(accounts, association->account);
  const AccountTree tree(submitter.associations, submitter.config->cluster_name);
  return Passes(accounts, AccountAndParents(tree, *association));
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
