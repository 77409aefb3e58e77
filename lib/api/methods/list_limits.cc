#include <map>

#include <absl/container/flat_hash_set.h>

#include "api/messages/disclosure.h"
#include "api/messages/freshness.h"
#include "api/messages/limit_blockers.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/access.h"
#include "base/utf8.h"
#include "fit/search/unchecked.h"

namespace slurmlens::api {
namespace {

// Each limit once, under a key that orders it.
class LimitList {
 public:
  LimitList(const Context& context, fit::Disclosure disclosure)
      : inventory_(fit::Inventory::Of(*context.data)),
        use_(context.data->queue && context.visibility.has_all_jobs
                 ? fit::LimitUse::Of(*context.data, context.TimeInSteps(usage::kTableStep))
                 : nullptr),
        disclosure_(std::move(disclosure)),
        shows_partitions_(IsOpen(context.visibility.partitions)) {}

  void Add(const fit::AppliedLimit& limit) {
    const bool of_partition = limit.qos == nullptr && limit.association == nullptr;
    if (!disclosure_.ShowsLimit(limit) || (of_partition && !shows_partitions_)) return;
    if (!seen_.emplace(limit.limit, limit.member, limit.partition, limit.scaled_by).second) return;
    v1::Limit message;
    FillLimit(limit, UsedOf(limit), message);
    if (!shows_partitions_) message.clear_partitions();
    const int scope = limit.qos != nullptr ? 0 : (of_partition ? 2 : 1);
    const std::string key = fmt::format(
        "{} {} {} {} {} {} {} {}", scope, message.name(), message.rule(), message.resource(),
        message.user(), message.account(),
        limit.association != nullptr ? limit.association->partition : "", message.qos());
    const auto [known, is_new] = by_key_.try_emplace(key, message);
    for (const std::string& partition : message.partitions()) {
      if (!Contains(known->second.partitions(), partition)) known->second.add_partitions(partition);
    }
  }

  std::vector<std::pair<std::string, v1::Limit>> Take() && {
    std::vector<std::pair<std::string, v1::Limit>> all(std::make_move_iterator(by_key_.begin()),
                                                       std::make_move_iterator(by_key_.end()));
    std::ranges::sort(all, NaturalLess,
                      [](const auto& entry) { return std::string_view(entry.first); });
    return all;
  }

 private:
  std::optional<uint64_t> UsedOf(const fit::AppliedLimit& limit) const {
    const Pool pool = limit.rule().pool;
    const bool lacks_member = limit.qos != nullptr && pool != Pool::kGroup && limit.member.empty();
    // An account's limit for each user counts no jobs itself.
    const bool is_inherited =
        limit.association != nullptr && limit.association->user.empty() && pool != Pool::kGroup;
    if (pool == Pool::kJob || lacks_member || is_inherited || !disclosure_.ShowsUse(limit))
      return std::nullopt;
    const Measure measure = limit.rule().measure;
    if (measure == Measure::kSpentMinutes || measure == Measure::kSpentTime)
      return SpentOf(inventory_.policy, limit);
    const fit::Use* use = use_ != nullptr ? use_->Find(limit) : nullptr;
    return use != nullptr ? std::optional(use->used) : std::nullopt;
  }

  const fit::Inventory& inventory_;
  const std::shared_ptr<const fit::LimitUse> use_;
  const fit::Disclosure disclosure_;
  const bool shows_partitions_;
  absl::flat_hash_set<std::tuple<const Limit*, std::string_view, const void*, const Qos*>> seen_;
  std::map<std::string, v1::Limit> by_key_;
};

// All that a partition's QOS changes in which other limits hold.
using Overrides = std::pair<std::vector<std::pair<const LimitRule*, std::string_view>>, const Qos*>;

Overrides OverridesOf(const Qos* qos) {
  Overrides overrides;
  if (qos == nullptr) return overrides;
  for (const Limit& limit : qos->limits)
    overrides.first.emplace_back(limit.rule, limit.resource.name);
  if (qos->limit_factor) overrides.second = qos;
  return overrides;
}

// Those that hold in some way in which the user can submit. A way is taken in full once for all
// partitions that override the same limits. Each other one adds only what the partition sets.
void AddOfUser(const fit::Inventory& inventory, const usage::Submitter& submitter,
               const std::string& account, LimitList& list) {
  usage::SubmitWays ways(submitter);
  absl::flat_hash_map<Overrides, absl::flat_hash_set<const usage::SubmitOptions*>> taken;
  for (const fit::PartitionPolicy& partition : inventory.policy.partitions()) {
    if (inventory.NodesOf(partition).empty()) continue;
    auto& taken_alike = taken[OverridesOf(partition.qos)];
    const bool counts_accounts = partition.qos != nullptr &&
                                 std::ranges::any_of(partition.qos->limits, [](const Limit& one) {
                                   return one.rule->pool == Pool::kAccount;
                                 });
    absl::flat_hash_set<std::pair<uint32_t, uint32_t>> taken_here;
    for (const usage::SubmitOptions* way : ways.In(*partition.partition)) {
      if (!account.empty() && way->account != account) continue;
      const bool is_new_here =
          taken_here.emplace(way->qos_number, counts_accounts ? way->association_number : 0).second;
      if (!taken_alike.insert(way).second && !is_new_here) continue;
      const fit::Charge charge{&partition, inventory.policy.FindQos(way->qos), way->association,
                               submitter.user, way->account};
      for (const fit::AppliedLimit& limit : LimitsOn(inventory, charge)) list.Add(limit);
    }
  }
}

// Those of one account, of the accounts above it and of its QOS; or all that there are.
void AddOfAnyone(const Context& context, const fit::Inventory& inventory,
                 const Association* account, LimitList& list) {
  const fit::Policy& policy = inventory.policy;
  const Accounting& accounting = context.snapshot().accounting;
  const auto add = [&](const fit::Charge& charge) {
    for (const fit::AppliedLimit& limit : LimitsOn(inventory, charge)) list.Add(limit);
  };
  const std::string_view name = account != nullptr ? std::string_view(account->account) : "";
  for (const fit::PartitionPolicy& partition : policy.partitions())
    add({.partition = &partition, .account = name});
  static const Partition kPartition;
  static const PartitionRules kRules;
  const fit::PartitionPolicy without_limits{.partition = &kPartition, .rules = &kRules};
  if (account != nullptr) {
    add({&without_limits, nullptr, account});
    for (const std::string& qos : account->qos)
      add({.partition = &without_limits, .qos = policy.FindQos(qos), .account = name});
    return;
  }
  if (accounting.qos) {
    for (const auto& [unused, qos] : accounting.qos->by_name) add({&without_limits, &qos});
  }
  if (!accounting.associations) return;
  for (const auto& [one, associations] : accounting.associations->of_accounts)
    add({&without_limits, nullptr, policy.accounts().OfAccount(one)});
}

}  // namespace

Outcome<v1::ListLimitsResponse> ListLimits(const Context& context,
                                           const v1::ListLimitsRequest& request) {
  // Limits do not tell of nodes, but they are counted with them.
  if (!context.data->cluster) return NotServed(context, SourceId::kNodes);
  const ControllerConfig* config = context.snapshot().layout.config.get();
  if (config == nullptr) return NotServed(context, SourceId::kLayout);
  v1::ListLimitsResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kJobs, snapshot);
  RETURN_IF_ERROR(RequireFreshRules(context, snapshot));
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, request.user(), snapshot));
  const fit::Inventory& inventory = fit::Inventory::Of(*context.data);
  const std::string account = ToLower(request.account());
  const Association* association = inventory.policy.accounts().OfAccount(account);
  if (!account.empty() && !asker.is_caller) {
    RETURN_IF_ERROR(context.Check(context.visibility.associations,
                                  context.visibility.in_force.users ? "users" : "accounts"));
  }
  if (!account.empty() && association == nullptr && IsOpen(context.visibility.associations) &&
      context.visibility.has_all_associations && context.snapshot().accounting.associations) {
    return absl::NotFoundError(
        fmt::format("account: unknown account {}", Quoted(request.account())));
  }
  const bool knows_associations = request.user().empty() ? context.visibility.has_all_associations
                                                         : asker.submitter.associations != nullptr;
  if (config->scheduling.enforces_limits && !fit::KnowsLimits(*context.data, knows_associations)) {
    AddWarning("limits_unknown",
               "the limits of QOS and associations could not all be read; see /v1/status",
               snapshot);
  } else if (config->scheduling.enforces_limits && !IsOpen(context.visibility.associations)) {
    AddWarning("limits_unknown",
               "the limits of accounts are private on this cluster, and are not listed", snapshot);
  }

  LimitList list(context, LimitDisclosureFor(context, asker.is_caller));
  if (!request.user().empty()) {
    AddOfUser(inventory, asker.submitter, account, list);
  } else if (account.empty() || association != nullptr) {
    AddOfAnyone(context, inventory, association, list);
  }
  const auto key = [](const auto& entry) { return std::string_view(entry.first); };
  const auto add = [&](const auto& entry) -> const v1::Limit& {
    return *response.add_limits() = entry.second;
  };
  RETURN_IF_ERROR(FillNamedPage(context, 'l', ListOrder::kByName, request, std::move(list).Take(),
                                key, add, response));
  return response;
}

}  // namespace slurmlens::api
