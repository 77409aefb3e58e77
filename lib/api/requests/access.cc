#include "api/requests/access.h"

#include <set>

#include "api/messages/freshness.h"
#include "base/utf8.h"
#include "collect/lookups/groups.h"
#include "usage/access/submit_ways.h"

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
  if (!IsOpen(visibility.associations) && visibility.associations != Access::kPrivate)
    return MessageOf(context.Check(visibility.associations, "users"));
  if (!visibility.has_all_associations) {
    return "slurmdbd shows the daemon's account only its own associations (PrivateData); make "
           "that account an operator";
  }
  if (accounting.associations->skipped.count > 0) return "some associations are unreadable";
  return "";
}

void AddAccounts(const Context& context, usage::Submitter& submitter, v1::Snapshot& out) {
  context.UseLimits();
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

// Waits a little for a lookup that is under way, and then counts it as failed.
Outcome<std::vector<std::string>> InTime(const Context& context,
                                         Outcome<std::vector<std::string>> found) {
  if (!found.pending()) return found;
  RETURN_IF_ERROR(context.WaitFor(kGroupsTimeout));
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
  ASSIGN_OR_RETURN(const auto gids, InTime(context, context.FindGids(listed)));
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
  // Accounting has names in lower case, so only the system can tell Ben from ben.
  const bool known = submitter.associations != nullptr &&
                     submitter.associations->of_users.contains(submitter.user);
  if (known && listed.empty()) return absl::OkStatus();
  const auto own = InTime(context, context.FindGroups(submitter.user));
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

// Those that partitions and reservations name.
std::set<std::string> ListedGroups(const Context& context) {
  std::set<std::string> groups;
  for (const usage::PartitionUsage& usage : context.data->cluster->partitions()) {
    const std::optional<PartitionRules>& rules = usage.partition.rules;
    if (rules) groups.insert(rules->groups.allow.begin(), rules->groups.allow.end());
  }
  if (const auto& reservations = context.snapshot().layout.reservations) {
    for (const Reservation& one : *reservations)
      groups.insert(one.groups.allow.begin(), one.groups.allow.end());
  }
  return groups;
}

}  // namespace

Outcome<std::string> NameOfUser(const Context& context, const std::string& text) {
  const std::optional<uint32_t> uid = ParseNumber<uint32_t>(text);
  if (!uid) return text;
  const auto name = InTime(context, context.FindName(*uid));
  if (name.pending()) return NotYet();
  return name.ok() ? Join(*name, " ") : text;
}

Outcome<bool> SystemKnowsUser(const Context& context, const std::string& user) {
  const auto groups = InTime(context, context.FindGroups(user));
  if (groups.pending()) return NotYet();
  return !absl::IsNotFound(groups.error()) && !absl::IsInvalidArgument(groups.error());
}

Outcome<std::string> NameOfCaller(const Context& context) {
  const std::optional<uint32_t> uid = context.Uid();
  if (!uid) return std::string();
  const auto name = context.FindName(*uid);
  if (name.pending()) RETURN_IF_ERROR(context.WaitFor(kGroupsTimeout));
  return name.ok() ? Join(*name, " ") : std::string();
}

Outcome<Asker> AskerFor(const Context& context, const std::string& named, v1::Snapshot& snapshot) {
  ASSIGN_OR_RETURN(const std::string user, NameOfUser(context, named));
  Asker asker{{.user = user, .config = context.snapshot().layout.config.get()}};
  if (user.empty()) return asker;
  if (!collect::IsUserName(user)) return Invalid("user: {} is not a user's name", Quoted(user));
  const Visibility& visibility = context.visibility;
  // The caller's name is waited for only where it opens something.
  if (!visibility.shows_everything() || !IsOpen(visibility.associations)) {
    ASSIGN_OR_RETURN(const std::string name, NameOfCaller(context));
    asker.is_caller = name == user;
  }
  // Where associations are private, Slurm still shows users their own.
  if (visibility.associations == Access::kPrivate && !asker.is_caller)
    return context.Check(visibility.associations, visibility.in_force.users ? "users" : "accounts");
  const auto lacks_rules = [](const usage::PartitionUsage& usage) {
    return !usage.partition.rules;
  };
  if (std::ranges::any_of(context.data->cluster->partitions(), lacks_rules))
    WarnOfAccess("some partitions' rules", "they have not been read, or are older than --max-age",
                 snapshot);
  AddAccounts(context, asker.submitter, snapshot);
  RETURN_IF_ERROR(AddGroups(context, ListedGroups(context), asker.submitter, snapshot));
  return asker;
}

Outcome<std::vector<const usage::PartitionUsage*>> EligiblePartitionsOf(const Context& context,
                                                                        const std::string& user,
                                                                        v1::Snapshot& snapshot) {
  if (!collect::IsUserName(user)) return Invalid("user: {} is not a user's name", Quoted(user));
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.NodesAndPartitions());
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, user, snapshot));
  std::vector<const usage::PartitionUsage*> partitions;
  usage::SubmitWays ways(asker.submitter);
  for (const usage::PartitionUsage& usage : cluster->partitions()) {
    if (ways.Admits(usage)) partitions.push_back(&usage);
  }
  return partitions;
}

Outcome<ReservedNodeNames> OwnReservedNodes(const Context& context, const std::string& user) {
  ReservedNodeNames names;
  const auto& reservations = context.snapshot().layout.reservations;
  if (!reservations || reservations->empty()) return names;
  v1::Snapshot unused;
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, user, unused));
  const Access access = context.visibility.reservations;
  if (!IsOpen(access) && !(asker.is_caller && access == Access::kPrivate)) return names;
  for (const Reservation& reservation : *reservations) {
    if (!reservation.active || reservation.maintenance ||
        !usage::MayUse(asker.submitter, reservation))
      continue;
    for (const std::string& node : reservation.nodes) names[node] = reservation.name;
  }
  return names;
}

usage::Submitter SubmitterAtOnce(const Context& context, const Job& job, bool is_caller) {
  usage::Submitter submitter{.user = std::string(job.user),
                             .config = context.snapshot().layout.config.get()};
  v1::Snapshot warnings;
  if (context.visibility.associations != Access::kPrivate || is_caller)
    AddAccounts(context, submitter, warnings);
  const std::set<std::string> listed = ListedGroups(context);
  if (!listed.empty() && collect::IsUserName(submitter.user))
    std::ignore = AddGroups(context, listed, submitter, warnings);
  // Slurm has let the job into its own partitions.
  if (!submitter.groups) submitter.groups.emplace();
  for (const std::string_view name : job.partitions) {
    const usage::PartitionUsage* usage = context.data->cluster->FindPartition(name);
    if (usage == nullptr || !usage->partition.rules ||
        usage->partition.rules->groups.allow.size() != 1)
      continue;
    submitter.groups->push_back(usage->partition.rules->groups.allow[0]);
  }
  return submitter;
}

}  // namespace slurmlens::api
