#include "api/access.h"

#include "api/freshness.h"
#include "base/utf8.h"
#include "collect/groups.h"

namespace slurmlens::api {
namespace {

constexpr Duration kGroupsTimeout = std::chrono::seconds(2);

void WarnOfAccess(std::string_view rules, std::string_view why, v1::Snapshot& out) {
  AddWarning(
      "access_unknown",
      fmt::format("{} were not checked, so the user may be refused what is listed: {}", rules, why),
      out);
}

// Empty if they may be relied on.
std::string WhyAssociationsAreUnusable(const Context& context) {
  const Accounting& accounting = context.snapshot().accounting;
  const SourceHealth& health = context.snapshot().health(SourceId::kAssociations);
  if (!accounting.associations || !health.served()) {
    return health.absent ? ErrorOf(context, SourceId::kAssociations)
                         : MessageOf(NotServed(context, SourceId::kAssociations));
  }
  const Visibility& visibility = context.visibility;
  // Where users are known to be private, a caller can have asked only about themselves.
  if (visibility.accounting_rules_untold() && !visibility.hidden().users &&
      !visibility.hidden().accounts) {
    return std::string(kAccountingRulesUntold);
  }
  if (!visibility.has_all_associations()) {
    return "slurmdbd shows the daemon's account only its own associations (PrivateData); make "
           "that account an operator";
  }
  if (accounting.associations->skipped.count > 0) return "some associations are unreadable";
  return "";
}

void AddAccounts(const Context& context, usage::Submitter& submitter, v1::Snapshot& out) {
  const Snapshot& snapshot = context.snapshot();
  submitter.config = snapshot.layout.config.get();
  if (submitter.config != nullptr && !submitter.config->has_accounting) return;
  const std::string problem = submitter.config == nullptr
                                  ? "the controller's configuration has not been read"
                                  : WhyAssociationsAreUnusable(context);
  if (!problem.empty()) return WarnOfAccess("accounts and QOS", problem, out);
  submitter.associations = snapshot.accounting.associations.get();
  if (const auto& users = snapshot.accounting.users) {
    const auto found = users->find(ToLower(submitter.user));
    if (found != users->end()) submitter.default_account = found->second.default_account;
  }
}

absl::Status AddGroups(const Context& context, bool needed, usage::Submitter& submitter,
                       v1::Snapshot& out) {
  // The system is also asked about someone whom Slurm does not know, to catch a misspelt name.
  const bool known = submitter.associations != nullptr &&
                     submitter.associations->of_users.contains(ToLower(submitter.user));
  if (known && !needed) return absl::OkStatus();
  auto groups = context.services.groups.Find(submitter.user);
  if (!groups) {
    CallState& call_state = context.call_state;
    const Tick limit = std::min(call_state.began + kGroupsTimeout, call_state.deadline);
    if (call_state.now.tick < limit) return call_state.NotYet(limit);
    groups = Unavailable("the system has not named the user's groups yet");
  }
  if (groups->ok()) {
    submitter.groups = std::move(groups->value());
  } else if (!known && absl::IsNotFound(groups->status())) {
    return groups->status();
  } else if (needed) {
    WarnOfAccess("groups", MessageOf(groups->status()), out);
  }
  return absl::OkStatus();
}

// Where associations are private, Slurm still shows users their own.
absl::Status CheckMayAskAbout(const Context& context, const std::string& user) {
  absl::Status refusal = context.visibility.Check(&PrivateData::users);
  refusal.Update(context.visibility.Check(&PrivateData::accounts));
  if (refusal.ok() || !context.caller.uid) return refusal;
  const auto name = context.services.groups.FindName(*context.caller.uid);
  if (name) return name->ok() && Join(name->value(), " ") == user ? absl::OkStatus() : refusal;
  CallState& call_state = context.call_state;
  const Tick limit = std::min(call_state.began + kGroupsTimeout, call_state.deadline);
  return call_state.now.tick < limit ? call_state.NotYet(limit) : refusal;
}

}  // namespace

absl::StatusOr<std::vector<usage::EligiblePartition>> EligiblePartitionsOf(const Context& context,
                                                                           const std::string& user,
                                                                           v1::Snapshot& snapshot) {
  if (!collect::IsUserName(user)) return Invalid("user: {} is not a user's name", Quoted(user));
  RETURN_IF_ERROR(context.visibility.Check(&PrivateData::partitions));
  RETURN_IF_ERROR(CheckMayAskAbout(context, user));
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  const bool withdrawn =
      context.snapshot().health(SourceId::kLayout).freshness == Freshness::kWithdrawn;
  bool lacks_rules = false;
  bool needs_groups = false;
  for (const usage::PartitionUsage& usage : cluster->partitions()) {
    const std::optional<PartitionRules>& rules = usage.partition.rules;
    lacks_rules |= !rules;
    needs_groups |= rules && !rules->groups.allow.empty();
  }
  std::vector<usage::EligiblePartition> eligible_partitions;
  if (withdrawn) {
    WarnOfAccess("partitions' rules", "they are older than --max-age", snapshot);
    for (const usage::PartitionUsage& usage : cluster->partitions())
      eligible_partitions.push_back({&usage});
    return eligible_partitions;
  }
  if (lacks_rules) WarnOfAccess("some partitions' rules", "they have not been read", snapshot);
  usage::Submitter submitter{.user = user};
  AddAccounts(context, submitter, snapshot);
  RETURN_IF_ERROR(AddGroups(context, needs_groups, submitter, snapshot));
  for (const usage::PartitionUsage& usage : cluster->partitions()) {
    if (auto options = Admit(submitter, usage))
      eligible_partitions.push_back({&usage, std::move(*options)});
  }
  return eligible_partitions;
}

}  // namespace slurmlens::api
