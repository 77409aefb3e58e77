#include "usage/access.h"

#include <set>
#include <span>

namespace slurmlens::usage {
namespace {

constexpr size_t kMaxAccountDepth = 64;  // Ends a loop of parents.

// Whether the list allows something that has these names, such as an account and its parents.
bool Passes(const AccessList& list, std::span<const std::string_view> names) {
  const auto named = [&](const std::string& entry) {
    return std::ranges::any_of(names, [&](auto name) { return EqualsIgnoringCase(name, entry); });
  };
  return list.allow.empty() ? std::ranges::none_of(list.deny, named)
                            : std::ranges::any_of(list.allow, named);
}

bool IsOpenToGroups(const Submitter& submitter, const AccessList& list) {
  if (list.allow.empty() || !submitter.groups || submitter.user == "root") return true;
  return std::ranges::any_of(*submitter.groups,
                             [&](const std::string& group) { return Contains(list.allow, group); });
}

// One user's part of this cluster's associations.
class Memberships {
 public:
  explicit Memberships(const Submitter& submitter)
      : submitter_(submitter), config_(*submitter.config) {
    if (submitter.associations == nullptr) return;
    own_ = Here(submitter.associations->of_users, ToLower(submitter.user));
  }

  std::optional<SubmitOptions> Best(const std::string& partition,
                                    const PartitionRules& rules) const {
    std::optional<SubmitOptions> best;
    const auto cost = [](const SubmitOptions& options) {
      return std::pair(options.name_account, options.name_qos);
    };
    for (const Association* association : own_) {
      if (!HoldsIn(*association, partition) || !PassesAccounts(*association, rules)) continue;
      const std::optional<SubmitOptions> options = OptionsOf(*association, rules.qos);
      if (options && (!best || cost(*options) < cost(*best))) best = options;
    }
    if (config_.enforces_associations || !own_.empty()) return best;
    // Without enforcement, a user who has no association may name any account.
    SubmitOptions options = OptionsForAnyone({.rules = rules}, &config_);
    options.name_account = config_.account_lists_apply && !rules.accounts.allow.empty();
    if (options.name_account) options.account = rules.accounts.allow[0];
    return options;
  }

 private:
  std::vector<const Association*> Here(const Associations::ByName& all,
                                       const std::string& name) const {
    std::vector<const Association*> here;
    const auto found = all.find(name);
    if (found == all.end()) return here;
    for (const Association& one : found->second) {
      if (one.cluster.empty() || EqualsIgnoringCase(one.cluster, config_.cluster_name)) {
        here.push_back(&one);
      }
    }
    return here;
  }

  // In its partition, an association for one partition replaces the account's general one.
  bool HoldsIn(const Association& association, const std::string& partition) const {
    if (!association.partition.empty()) return EqualsIgnoringCase(association.partition, partition);
    return std::ranges::none_of(own_, [&](const Association* other) {
      return other->account == association.account &&
             EqualsIgnoringCase(other->partition, partition);
    });
  }

  bool PassesAccounts(const Association& association, const PartitionRules& rules) const {
    if (!config_.account_lists_apply) return true;
    std::vector<std::string_view> lineage = {association.account};
    while (config_.account_lists_include_children && lineage.size() < kMaxAccountDepth) {
      const auto rows = Here(submitter_.associations->of_accounts, std::string(lineage.back()));
      if (rows.empty() || rows[0]->parent.empty()) break;
      lineage.emplace_back(rows[0]->parent);
    }
    return Passes(rules.accounts, lineage);
  }

  std::string DefaultQos(const Association& association) const {
    if (!association.default_qos.empty()) return association.default_qos;
    if (association.qos.size() == 1) return association.qos[0];
    const auto root = Here(submitter_.associations->of_accounts, "root");
    return root.empty() || root[0]->default_qos.empty() ? "normal" : root[0]->default_qos;
  }

  bool IsDefaultAccount(const std::string& account) const {
    if (!submitter_.default_account.empty()) return account == submitter_.default_account;
    return std::ranges::all_of(own_, [&](auto* other) { return other->account == account; });
  }

  // Of those that any association names, by name.
  std::vector<std::string_view> AllQosThatPass(const AccessList& list) const {
    std::set<std::string_view> names;
    for (const auto* all :
         {&submitter_.associations->of_accounts, &submitter_.associations->of_users}) {
      for (const auto& [owner, associations] : *all) {
        for (const Association& one : associations) names.insert(one.qos.begin(), one.qos.end());
      }
    }
    std::erase_if(names, [&](std::string_view qos) { return !Passes(list, {&qos, 1}); });
    return {names.begin(), names.end()};
  }

  std::optional<SubmitOptions> OptionsOf(const Association& association,
                                         const AccessList& list) const {
    std::vector<std::string_view> choices(association.qos.begin(), association.qos.end());
    const std::string usual = DefaultQos(association);
    // Where QOS is not enforced, a job may name any.
    if (!config_.enforces_qos) {
      choices.insert(choices.end(), list.allow.begin(), list.allow.end());
      choices.emplace_back(usual);
    }
    std::erase_if(choices, [&](std::string_view qos) { return !Passes(list, {&qos, 1}); });
    if (choices.empty() && !config_.enforces_qos) choices = AllQosThatPass(list);
    if (choices.empty()) return std::nullopt;
    const bool usual_will_do = Contains(choices, usual);
    return SubmitOptions{.account = association.account,
                         .qos = usual_will_do ? usual : std::string(choices[0]),
                         .name_account = !IsDefaultAccount(association.account),
                         .name_qos = !usual_will_do};
  }

  const Submitter& submitter_;
  const ControllerConfig& config_;
  std::vector<const Association*> own_;
};

}  // namespace

std::optional<SubmitOptions> Admit(const Submitter& submitter, const PartitionUsage& usage) {
  const Partition& partition = usage.partition;
  if ((usage.nodes.empty() && !(partition.rules && partition.rules->has_nodes)) ||
      partition.state == "DRAIN" || partition.state.starts_with("INACT")) {
    return std::nullopt;
  }
  if (!partition.rules) return SubmitOptions();
  const PartitionRules& rules = *partition.rules;
  if (rules.root_only || rules.requires_reservation || !IsOpenToGroups(submitter, rules.groups)) {
    return std::nullopt;
  }
  const ControllerConfig* config = submitter.config;
  if (config == nullptr || (config->has_accounting && submitter.associations == nullptr)) {
    return OptionsForAnyone(partition, config);
  }
  return Memberships(submitter).Best(partition.name, rules);
}

SubmitOptions OptionsForAnyone(const Partition& partition, const ControllerConfig* config) {
  const bool has_qos = config != nullptr && config->has_accounting;
  if (!has_qos || !partition.rules || partition.rules->qos.allow.size() != 1) return {};
  return {.qos = partition.rules->qos.allow[0], .name_qos = true};
}

}  // namespace slurmlens::usage
