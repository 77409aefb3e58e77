#include "fit/limits/limit_use.h"

namespace slurmlens::fit {

std::shared_ptr<const LimitUse> LimitUse::Of(usage::DataView data, int64_t now) {
  return data.TableAt<LimitUse>(now);
}

LimitUse::LimitUse(usage::DataView data, int64_t now)
    : inventory_(Inventory::Of(data)), now_(now), unused_{.nodes = inventory_.NoNodes()} {
  if (!inventory_.policy.scheduling().enforces_limits) return;
  // A table keeps each text once, so equal places are equal names.
  absl::flat_hash_map<std::array<const void*, 4>, std::vector<std::pair<const Limit*, Use*>>>
      uses_by_names;
  for (const Job& job : data.queue()->index.table().jobs) {
    if (job.phase != Phase::kPending && !HoldsResources(job)) continue;
    const auto [uses, is_new] = uses_by_names.try_emplace(
        {job.user.data(), job.account.data(), job.qos.data(), job.partitions.data()});
    if (is_new) {
      for (const Key& key : KeysOf(job)) uses->second.emplace_back(key.first, &uses_[key]);
    }
    for (const auto& [limit, use] : uses->second) {
      if (job.phase != Phase::kPending || limit->rule->measure == Measure::kSubmittedJobs)
        Add(job, *limit, *use);
    }
  }
  for (auto& [key, use] : uses_) {
    std::ranges::sort(use.jobs, {},
                      [](const auto& one) { return std::pair(EndOf(*one.first), one.first); });
    for (size_t i = 1; i < use.jobs.size(); ++i) use.jobs[i].second += use.jobs[i - 1].second;
    if (key.first->resource.kind == Resource::Kind::kNodes &&
        key.first->rule->measure == Measure::kAmount)
      use.used = use.nodes.size();
  }
}

// A job counts towards a limit even where another takes that one's place.
std::vector<LimitUse::Key> LimitUse::KeysOf(const Job& job) const {
  const Policy& policy = inventory_.policy;
  std::vector<Key> keys;
  const auto add = [&](const Limit& limit, std::string_view member) {
    const Key key(&limit, ToLower(member));
    if (limit.rule->pool != Pool::kJob && !Contains(keys, key)) keys.push_back(key);
  };
  const auto add_qos = [&](const Qos* qos) {
    if (qos == nullptr) return;
    for (const Limit& limit : qos->limits) {
      const Pool pool = limit.rule->pool;
      add(limit, pool == Pool::kUser      ? job.user
                 : pool == Pool::kAccount ? job.account
                                          : CompactText());
    }
  };
  add_qos(policy.FindQos(job.qos));
  for (const std::string_view name : job.partitions) {
    if (const PartitionPolicy* partition = policy.FindPartition(name)) add_qos(partition->qos);
  }
  const Association* own = policy.accounts().OfJob(job.user, job.account,
                                                   job.partitions.empty() ? "" : job.partitions[0]);
  if (own == nullptr) own = policy.accounts().OfAccount(job.account);
  if (own == nullptr) return keys;
  for (const Association* association : policy.accounts().Lineage(*own)) {
    for (const Limit& limit : association->limits) {
      if (association == own || limit.rule->pool == Pool::kGroup) add(limit, "");
    }
  }
  return keys;
}

uint64_t LimitUse::AmountOf(const Job& job, const Limit& limit) const {
  const Measure measure = limit.rule->measure;
  if (measure == Measure::kRunningJobs || measure == Measure::kSubmittedJobs) return job.tasks;
  if (measure == Measure::kSpentTime) return 0;
  const uint64_t count = Tres::Of(job).Count(limit.resource).value_or(0);
  if (measure == Measure::kAmount) return count;
  // Slurm takes the time that has passed off only now and then.
  const int64_t left = EndOf(job) - now_ + inventory_.policy.scheduling().priority.period_seconds;
  const int64_t seconds = std::clamp<int64_t>(left, 0, job.time_limit_seconds.value_or(kYear));
  const Qos* qos = inventory_.policy.FindQos(job.qos);
  const double minutes =
      static_cast<double>(seconds) / 60 * (qos != nullptr ? qos->usage_factor : 1);
  return static_cast<uint64_t>(std::min(static_cast<double>(count) * minutes, 0x1p44));
}

void LimitUse::Add(const Job& job, const Limit& limit, Use& use) const {
  const uint64_t amount = AmountOf(job, limit);
  use.used += amount;
  if (job.phase == Phase::kPending || amount == 0) return;
  if (use.jobs.empty() && limit.resource.kind == Resource::Kind::kNodes)
    use.nodes = inventory_.NoNodes();
  use.jobs.emplace_back(&job, amount);
  if (limit.resource.kind != Resource::Kind::kNodes) return;
  for (const std::string_view name : job.nodes) {
    if (const auto id = inventory_.FindNode(name)) use.nodes.Add(*id);
  }
}

const Use* LimitUse::Find(const AppliedLimit& limit) const {
  const Resource& resource = limit.resource();
  const auto is_counted = [&](const GpuKind& kind) {
    return EqualsIgnoringCase(kind.gres, resource.gres);
  };
  if (limit.rule().pool == Pool::kJob || resource.kind == Resource::Kind::kOther ||
      (resource.kind == Resource::Kind::kGres && resource.name != "gres/shard" &&
       std::ranges::none_of(inventory_.kinds, is_counted))) {
    return nullptr;
  }
  const auto found = uses_.find(Key(limit.limit, ToLower(limit.member)));
  return found == uses_.end() || (found->second.used == 0) ? &unused_ : &found->second;
}

std::optional<uint64_t> SpentOf(const Policy& policy, const AppliedLimit& limit) {
  const PastUse* past =
      limit.qos != nullptr ? policy.PastUseOf(*limit.qos) : policy.PastUseOf(*limit.association);
  if (past == nullptr) return std::nullopt;
  if (limit.rule().measure == Measure::kSpentTime) return past->seconds;
  for (const auto& [name, minutes] : past->minutes) {
    if (name == limit.resource().name) return minutes;
  }
  return std::nullopt;
}

}  // namespace slurmlens::fit
