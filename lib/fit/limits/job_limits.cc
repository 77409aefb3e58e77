#include "fit/limits/job_limits.h"

namespace slurmlens::fit {
namespace {

// Whether a QOS's limit takes the place of a later one.
bool Replaces(const AppliedLimit& earlier, const Limit& later) {
  if (earlier.qos == nullptr || earlier.resource().name != later.resource.name) return false;
  if (earlier.limit->rule == later.rule) return true;
  // An association's count of jobs also gives way to a QOS's count for each user or account.
  const bool own_count =
      later.rule == RuleNamed("MaxJobs") || later.rule == RuleNamed("MaxSubmitJobs");
  return own_count && earlier.rule().measure == later.rule->measure &&
         earlier.rule().pool != Pool::kGroup;
}

// All that a partition has, or the cluster. A relative QOS's limits are percentages of it.
uint64_t TotalOf(const Inventory& inventory, const PartitionPolicy* partition,
                 const Resource& resource) {
  const Totals& all =
      partition != nullptr ? inventory.partition_totals[partition->position] : inventory.totals;
  if (resource.kind == Resource::Kind::kCpus || resource.kind == Resource::Kind::kBilling)
    return all.cpus;
  if (resource.kind == Resource::Kind::kMemory) return all.memory;
  if (resource.kind == Resource::Kind::kNodes) return all.nodes;
  uint64_t total = 0;
  for (const auto& [kind, gpus] : all.gpus) {
    if (resource.kind == Resource::Kind::kGres && EqualsIgnoringCase(kind->gres, resource.gres) &&
        (resource.type.empty() || EqualsIgnoringCase(kind->type, resource.type)))
      total += gpus;
  }
  return total;
}

bool CountsAmounts(const LimitRule& rule) {
  return rule.measure == Measure::kAmount || rule.measure == Measure::kAmountPerNode ||
         rule.measure == Measure::kLeastAmount;
}

bool IsIgnored(const Limit& limit, const Qos* qos) {
  return qos != nullptr && ((limit.rule == RuleNamed("MaxTime") && qos->ignores_max_time) ||
                            (limit.rule == RuleNamed("MaxNodes") && qos->ignores_max_nodes) ||
                            (limit.rule == RuleNamed("MinNodes") && qos->ignores_min_nodes));
}

class Collector {
 public:
  Collector(const Inventory& inventory, const Charge& charge)
      : inventory_(inventory), charge_(charge) {}

  std::vector<AppliedLimit> Collect() && {
    applied_.reserve(12);
    for (const Limit& limit : charge_.partition->limits) {
      if (!IsIgnored(limit, charge_.qos))
        applied_.push_back({&limit, limit.value, nullptr, nullptr, charge_.partition});
    }
    if (!inventory_.policy.scheduling().enforces_limits) return std::move(applied_);
    const Qos* first = charge_.partition->qos;
    const Qos* second = charge_.qos;
    if (second != nullptr && second->overrides_partition_qos) std::swap(first, second);
    if (first != nullptr) AddQos(*first);
    if (second != nullptr && second != first) AddQos(*second);
    if (charge_.association != nullptr) AddAssociations();
    return std::move(applied_);
  }

 private:
  bool IsReplaced(const Limit& limit) const {
    return std::ranges::any_of(applied_, [&](const auto& one) { return Replaces(one, limit); });
  }

  void AddQos(const Qos& qos) {
    if (scaling_qos_ == nullptr && qos.limit_factor) scaling_qos_ = &qos;
    const PartitionPolicy* partition = &qos == charge_.partition->qos ? charge_.partition : nullptr;
    for (const Limit& limit : qos.limits) {
      if (IsReplaced(limit)) continue;
      AppliedLimit one{&limit, limit.value, &qos, nullptr, partition};
      if (limit.rule->pool == Pool::kUser) one.member = charge_.user;
      if (limit.rule->pool == Pool::kAccount) one.member = charge_.account;
      if (qos.is_relative && CountsAmounts(*limit.rule))
        one.value = TotalOf(inventory_, partition, limit.resource) *
                    std::min<uint64_t>(limit.value, 100) / 100;
      applied_.push_back(one);
    }
  }

  void AddAssociations() {
    for (const Association* association :
         inventory_.policy.accounts().Lineage(*charge_.association)) {
      for (const Limit& limit : association->limits) {
        // The user's association has inherited all but the group limits.
        if ((association != charge_.association && limit.rule->pool != Pool::kGroup) ||
            IsReplaced(limit))
          continue;
        AppliedLimit one{&limit, limit.value, nullptr, association};
        if (scaling_qos_ != nullptr && limit.rule->measure == Measure::kAmount) {
          one.scaled_by = scaling_qos_;
          one.value = static_cast<uint64_t>(std::min(
              static_cast<double>(limit.value) * scaling_qos_->limit_factor.value_or(1), 0x1p62));
        }
        applied_.push_back(one);
      }
    }
  }

  const Inventory& inventory_;
  const Charge& charge_;
  std::vector<AppliedLimit> applied_;
  const Qos* scaling_qos_ = nullptr;
};

}  // namespace

std::vector<AppliedLimit> LimitsOn(const Inventory& inventory, const Charge& charge) {
  return Collector(inventory, charge).Collect();
}

bool HoldsAlike(const AppliedLimit& limit, const Qos* qos, const Qos* other) {
  if (other == qos) return true;
  if (qos == nullptr || other == nullptr) return false;
  if (limit.qos == nullptr && limit.association == nullptr) return !IsIgnored(*limit.limit, other);
  if (limit.qos != nullptr && limit.partition == nullptr) return false;  // It is `qos`'s own.
  const auto replaces = [&](const Limit& own) { return Replaces({&own, 0, other}, *limit.limit); };
  const bool comes_first = limit.qos == nullptr || other->overrides_partition_qos;
  const auto counting = [](const Qos& one) {
    return std::tuple(one.limit_factor, one.usage_factor, one.scales_time_limit,
                      one.denies_on_limit);
  };
  return counting(*qos) == counting(*other) &&
         !(comes_first && std::ranges::any_of(other->limits, replaces));
}

Tres Tres::Of(const Job& job) {
  return {.cpus = job.resources->cpus.value_or(0),
          .memory = job.resources->memory_bytes.value_or(0) / kMiB,
          .nodes = job.resources->node_count.value_or(1),
          .billing = job.resources->billing,
          .shards = job.resources->shards,
          .gpus = job.gpus,
          .gres = job.options->gpu_gres,
          .typed_gpus = {job.resources->gpu_types.begin(), job.resources->gpu_types.end()}};
}

std::optional<uint64_t> Tres::Count(const Resource& resource) const {
  if (resource.kind == Resource::Kind::kCpus) return cpus;
  if (resource.kind == Resource::Kind::kMemory) return memory;
  if (resource.kind == Resource::Kind::kNodes) return nodes;
  if (resource.kind == Resource::Kind::kBilling) return billing;
  for (const CountedItem& item : licenses) {
    if (resource.name == "license/" + ToLower(item.name)) return item.count;
  }
  if (resource.kind != Resource::Kind::kGres) return std::nullopt;
  for (const CountedItem& item : other_gres) {
    if (EqualsIgnoringCase(resource.gres, item.name) &&
        (resource.type.empty() || EqualsIgnoringCase(resource.type, item.type)))
      return std::min<uint64_t>(item.count, UINT64_MAX / std::max<uint64_t>(nodes, 1)) * nodes;
  }
  if (resource.name == "gres/shard") return shards;
  if (!EqualsIgnoringCase(resource.gres, gres)) return 0;
  uint64_t count = resource.type.empty() ? gpus : 0;
  for (const TypedGpus& typed : typed_gpus) {
    if (!resource.type.empty() && EqualsIgnoringCase(typed.type, resource.type))
      count += typed.count;
  }
  return count;
}

uint64_t BillingOf(const Policy& policy, const PartitionPolicy& partition, const Tres& tres) {
  if (partition.rules->billing_weights.empty()) return tres.cpus;
  const Billing way = policy.scheduling().billing;
  double sum = 0;
  double largest = 0;
  for (const BillingWeight& weight : partition.rules->billing_weights) {
    const double part =
        weight.weight * static_cast<double>(tres.Count(weight.resource).value_or(0));
    // Licences and the like are no node's, and are always added.
    const bool is_added =
        way == Billing::kSum || weight.resource.kind == Resource::Kind::kOther ||
        (way == Billing::kLargestAndGres && weight.resource.kind == Resource::Kind::kGres);
    is_added ? sum += part : largest = std::max(largest, part);
  }
  return static_cast<uint64_t>(std::min(sum + largest, 0x1p62));
}

bool DeniesOnLimit(const Charge& charge) {
  const Qos* of_partition = charge.partition->qos;
  return (charge.qos != nullptr && charge.qos->denies_on_limit) ||
         (of_partition != nullptr && of_partition->denies_on_limit);
}

TimeLimits TimeLimitsOf(const Charge& charge, std::span<const AppliedLimit> limits,
                        const Tres& tres) {
  TimeLimits times;
  for (const AppliedLimit& one : limits) {
    const Measure measure = one.rule().measure;
    const auto value = static_cast<int64_t>(std::min<uint64_t>(one.value, kNoEnd));
    if (measure == Measure::kTimeLimit) times.longest = std::min(times.longest, value);
    const bool of_partition = one.qos == nullptr && one.association == nullptr;
    if (one.resource().kind == Resource::Kind::kTime && !of_partition && value > 0)
      times.by_default = std::min(times.by_default, value);
    const uint64_t count = tres.Count(one.resource()).value_or(0);
    if (count == 0 || (measure != Measure::kRunMinutes && measure != Measure::kSpentMinutes))
      continue;
    const auto allowed =
        static_cast<int64_t>(std::min<uint64_t>(one.value / count, kNoEnd / 60) * 60);
    if (measure == Measure::kRunMinutes) times.longest = std::min(times.longest, allowed);
    if (DeniesOnLimit(charge) && allowed > 0)
      times.by_default = std::min(times.by_default, allowed);
  }
  const Partition& partition = *charge.partition->partition;
  if (times.by_default == kNoEnd && partition.max_time_seconds)
    times.by_default = *partition.max_time_seconds;
  if (partition.default_time_seconds) times.by_default = *partition.default_time_seconds;
  return times;
}

}  // namespace slurmlens::fit
