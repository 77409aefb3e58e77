#include "api/access.h"

#include <set>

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
  if (!accounting.config || !accounting.associations) {
    return health.absent ? ErrorText(context, health.status)
                         : MessageOf(NotServed(context, SourceId::kAssociations));
  }
  const Visibility& visibility = context.visibility;
  // Where users are known to be private, a caller can have asked only about themselves.
  if (!IsOpen(visibility.associations) && visibility.associations != Access::kPrivate) {
    return MessageOf(context.Check(visibility.associations, "users"));
  }
  if (!visibility.has_all_associations) {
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
    const auto found = users->by_name.find(ToLower(submitter.user));
    if (found != users->by_name.end()) submitter.default_account = found->second.default_account;
  }
}

// NotYet while the call may still wait for `id`.
Outcome<> AwaitSystem(const Context& context) {
  CallState& call_state = context.call_state;
  const Tick limit = std::min(call_state.began + kGroupsTimeout, call_state.deadline);
  if (call_state.now.tick < limit) return call_state.RetryBy(limit);
  return absl::OkStatus();
}

// Waits a little for a lookup that is under way, and then counts it as failed.
Outcome<std::vector<std::string>> InTime(const Context& context,
                                         Outcome<std::vector<std::string>> found) {
  if (!found.pending()) return found;
  RETURN_IF_ERROR(AwaitSystem(context));
  return Unavailable("the system has not named the user's groups yet");
}

// Those of `listed` that a user is in. Slurm compares gids, so two names of one gid are one group.
Outcome<std::vector<std::string>> ListedGroupsOf(const Context& context,
                                                 const std::vector<std::string>& own,
                                                 std::vector<std::string> listed) {
  const auto is_gid = [](const std::string& word) {
    return ParseNumber<uint32_t>(word).has_value();
  };
  // A recording may have names, of which one can be several words.
  if (!std::ranges::all_of(own, is_gid)) {
    const std::string words = fmt::format(" {} ", Join(own, " "));
    std::erase_if(listed, [&](const std::string& name) {
      return words.find(" " + name + " ") == words.npos;
    });
    return listed;
  }
  ASSIGN_OR_RETURN(const auto gids, InTime(context, context.services.groups.FindGids(listed)));
  std::vector<std::string> groups;
  for (size_t i = 0; i < listed.size(); ++i) {
    if (Contains(own, gids[i])) groups.push_back(listed[i]);
  }
  return groups;
}

// `listed` has the groups of all partitions' AllowGroups.
Outcome<> AddGroups(const Context& context, const std::set<std::string>& listed,
                    usage::Submitter& submitter, v1::Snapshot& out) {
  // The system is also asked about someone whom Slurm does not know, to catch a misspelt name.
  const bool known = submitter.associations != nullptr &&
                     submitter.associations->of_users.contains(ToLower(submitter.user));
  if (known && listed.empty()) return absl::OkStatus();
  const auto own = InTime(context, context.services.groups.Find(submitter.user));
  if (own.pending()) return NotYet();
  if (!known && own.failed() && absl::IsNotFound(own.error())) return own.error();
  if (listed.empty()) return absl::OkStatus();
  const auto groups =
      own.ok() ? ListedGroupsOf(context, *own, {listed.begin(), listed.end()}) : own;
  if (groups.pending()) return NotYet();
  if (groups.ok()) {
    submitter.groups = *groups;
  } else {
    WarnOfAccess("groups", MessageOf(groups.error()), out);
  }
  return absl::OkStatus();
}

// Where associations are private, Slurm still shows users their own.
Outcome<> CheckMayAskAbout(const Context& context, const std::string& user) {
  const Visibility& visibility = context.visibility;
  if (visibility.associations != Access::kPrivate) return absl::OkStatus();
  if (context.caller.uid) {
    const auto name = context.services.groups.FindName(*context.caller.uid);
    if (name.ok() && Join(*name, " ") == user) return absl::OkStatus();
    if (name.pending()) RETURN_IF_ERROR(AwaitSystem(context));
  }
  return context.Check(visibility.associations, visibility.in_force.users ? "users" : "accounts");
}

}  // namespace

Outcome<std::vector<usage::EligiblePartition>> EligiblePartitionsOf(const Context& context,
                                                                    const std::string& user,
                                                                    v1::Snapshot& snapshot) {
  if (!collect::IsUserName(user)) return Invalid("user: {} is not a user's name", Quoted(user));
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.NodesAndPartitions());
  RETURN_IF_ERROR(CheckMayAskAbout(context, user));
  bool lacks_rules = false;
  std::set<std::string> listed_groups;
  for (const usage::PartitionUsage& usage : cluster->partitions()) {
    const std::optional<PartitionRules>& rules = usage.partition.rules;
    lacks_rules |= !rules;
    if (rules) listed_groups.insert(rules->groups.allow.begin(), rules->groups.allow.end());
  }
  std::vector<usage::EligiblePartition> eligible_partitions;
  if (lacks_rules)
    WarnOfAccess("some partitions' rules", "they have not been read, or are older than --max-age",
                 snapshot);
  usage::Submitter submitter{.user = user};
  AddAccounts(context, submitter, snapshot);
  RETURN_IF_ERROR(AddGroups(context, listed_groups, submitter, snapshot));
  for (const usage::PartitionUsage& usage : cluster->partitions()) {
    if (auto options = Admit(submitter, usage))
      eligible_partitions.push_back({&usage, std::move(*options)});
  }
  return eligible_partitions;
}

}  // namespace slurmlens::api
