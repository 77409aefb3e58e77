#include "usage/access/submit_ways.h"

#include <set>

namespace slurmlens::usage {
namespace {

bool KnowsAssociations(const Submitter& submitter) {
  return submitter.config != nullptr &&
         (!submitter.config->has_accounting || submitter.associations != nullptr);
}

std::string DefaultQos(const AccountTree& tree, const Association& association) {
  if (!association.default_qos.empty()) return association.default_qos;
  if (association.qos.size() == 1) return association.qos[0];
  const Association* root = tree.OfAccount("root");
  return root == nullptr || root->default_qos.empty() ? "normal" : root->default_qos;
}

// Of those that any association names, the first by name. Empty if none does.
std::string_view AnyQosThatPasses(const Associations& associations, const AccessList& list) {
  std::set<std::string_view> names;
  for (const auto* all : {&associations.of_accounts, &associations.of_users}) {
    for (const auto& [owner, own] : *all) {
      for (const Association& one : own) names.insert(one.qos.begin(), one.qos.end());
    }
  }
  std::erase_if(names, [&](std::string_view qos) { return !Allows(list, qos); });
  return names.empty() ? std::string_view() : *names.begin();
}

void AddOnce(uint32_t number, std::vector<uint32_t>& numbers) {
  if (!Contains(numbers, number)) numbers.push_back(number);
}

}  // namespace

SubmitOptions OptionsForAnyone(const Partition& partition, const ControllerConfig* config) {
  const bool has_qos = config != nullptr && config->has_accounting;
  if (!has_qos || !partition.rules || partition.rules->qos.allow.size() != 1) return {};
  return {.qos = partition.rules->qos.allow[0], .name_qos = true};
}

SubmitWays::SubmitWays(const Submitter& submitter, std::string_view qos)
    : submitter_(submitter), named_qos_(qos) {
  if (!KnowsAssociations(submitter)) return;
  const AccountTree tree(submitter.associations, submitter.config->cluster_name);
  const std::vector<const Association*> own = tree.OfUser(submitter.user);
  const auto is_first_account = [&](auto* one) { return one->account == own[0]->account; };
  const bool has_one_account = std::ranges::all_of(own, is_first_account);
  for (const Association* association : own) {
    Membership membership{association,
                          {association->account},
                          submitter.default_account.empty()
                              ? has_one_account
                              : association->account == submitter.default_account,
                          DefaultQos(tree, *association)};
    if (submitter.config->account_lists_include_children)
      membership.accounts = AccountAndParents(tree, *association);
    for (const std::string& name : association->qos) {
      if (!name.empty()) AddOnce(NumberOf(name), membership.qos);
    }
    memberships_.push_back(std::move(membership));
    if (!association->partition.empty()) for_one_partition_.push_back(association);
  }
}

uint32_t SubmitWays::NumberOf(std::string_view qos) {
  const auto [known, is_new] = qos_numbers_.try_emplace(ToLower(qos), qos_names_.size());
  if (is_new) qos_names_.push_back(known->first);
  return known->second;
}

const SubmitOptions* SubmitWays::WayOf(Membership& membership, uint32_t qos) {
  if (qos >= membership.by_qos.size()) membership.by_qos.resize(qos_names_.size());
  const SubmitOptions*& way = membership.by_qos[qos];
  if (way == nullptr) {
    way = &ways_.emplace_back(SubmitOptions{
        .account = membership.association->account,
        .qos = qos_names_[qos],
        .name_account = !membership.is_default,
        .name_qos = qos_names_[qos] != membership.usual_qos,
        .association = membership.association,
        .association_number = static_cast<uint32_t>(&membership - memberships_.data()),
        .qos_number = qos});
  }
  return way;
}

// In its partition, an association for one partition replaces the account's general one.
bool SubmitWays::HoldsIn(const Association& association, const std::string& partition) const {
  if (!association.partition.empty()) return EqualsIgnoringCase(association.partition, partition);
  return std::ranges::none_of(for_one_partition_, [&](const Association* other) {
    return EqualsIgnoringCase(other->partition, partition) && other->account == association.account;
  });
}

// Where QOS is not enforced, a job may name any. These are the ones worth trying.
std::vector<uint32_t> SubmitWays::UnenforcedQos(const Membership& membership,
                                                const AccessList& list) {
  std::vector<uint32_t> numbers = membership.qos;
  const auto add = [&](std::string_view qos) {
    if (!qos.empty()) AddOnce(NumberOf(qos), numbers);
  };
  for (const std::string& qos : list.allow) add(qos);
  add(membership.usual_qos);
  add(named_qos_);
  if (std::ranges::none_of(numbers, [&](uint32_t qos) { return Allows(list, qos_names_[qos]); }))
    add(AnyQosThatPasses(*submitter_.associations, list));
  return numbers;
}

std::vector<const SubmitOptions*> SubmitWays::Only(SubmitOptions options) {
  return {&ways_.emplace_back(std::move(options))};
}

std::vector<const SubmitOptions*> SubmitWays::In(const Partition& partition) {
  if (!partition.rules) return Only({});
  const PartitionRules& rules = *partition.rules;
  if (rules.root_only || !IsOpenToGroups(submitter_, rules.groups)) return {};
  const ControllerConfig* config = submitter_.config;
  if (!KnowsAssociations(submitter_)) return Only(OptionsForAnyone(partition, config));
  if (memberships_.empty() && !config->enforces_associations) {
    // Without enforcement, a user who has no association may name any account.
    SubmitOptions options = OptionsForAnyone(partition, config);
    options.name_account = config->account_lists_apply && !rules.accounts.allow.empty();
    if (options.name_account) options.account = rules.accounts.allow[0];
    return Only(std::move(options));
  }
  std::vector<const SubmitOptions*> all;
  std::vector<uint8_t> passes;  // By QOS.
  for (Membership& membership : memberships_) {
    if (!HoldsIn(*membership.association, partition.name) ||
        (config->account_lists_apply && !Allows(rules.accounts, membership.accounts)))
      continue;
    const std::vector<uint32_t> numbers =
        config->enforces_qos ? membership.qos : UnenforcedQos(membership, rules.qos);
    while (passes.size() < qos_names_.size())
      passes.push_back(Allows(rules.qos, qos_names_[passes.size()]) ? 1 : 0);
    for (const uint32_t qos : numbers) {
      if (passes[qos] != 0) all.push_back(WayOf(membership, qos));
    }
  }
  const auto first_where = [](auto begin, auto end, bool SubmitOptions::*named) {
    return std::stable_partition(begin, end, [&](auto* way) { return !(way->*named); });
  };
  const auto others = first_where(all.begin(), all.end(), &SubmitOptions::name_account);
  first_where(all.begin(), others, &SubmitOptions::name_qos);
  first_where(others, all.end(), &SubmitOptions::name_qos);
  return all;
}

bool SubmitWays::Admits(const PartitionUsage& partition) {
  const std::string& state = partition.partition.state;
  const std::optional<PartitionRules>& rules = partition.partition.rules;
  return (!partition.nodes.empty() || (rules && rules->has_nodes)) && state != "DRAIN" &&
         !state.starts_with("INACT") && !(rules && rules->requires_reservation) &&
         !In(partition.partition).empty();
}

}  // namespace slurmlens::usage
