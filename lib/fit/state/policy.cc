#include "fit/state/policy.h"

namespace slurmlens::fit {
namespace {

using By = PreemptionConfig::By;

Limits LimitsOf(const Partition& partition, const PartitionRules& rules,
                const ControllerConfig* config) {
  Limits limits;
  const auto add = [&](const LimitRule* rule, Resource::Kind kind, const char* name,
                       const auto& value) {
    if (value) limits.push_back({rule, {kind, name}, *value});
  };
  add(RuleNamed("MaxTime"), Resource::Kind::kTime, "time", partition.max_time_seconds);
  add(RuleNamed("MaxNodes"), Resource::Kind::kNodes, "node", rules.max_nodes);
  if (rules.min_nodes > 1)
    add(RuleNamed("MinNodes"), Resource::Kind::kNodes, "node", std::optional(rules.min_nodes));
  add(RuleNamed("MaxCPUsPerNode"), Resource::Kind::kCpus, "cpu", rules.max_cpus_per_node);
  const std::optional<MemoryAmount> max =
      usage::MemoryPolicy(partition, config, /*has_gpus=*/false).settings().max;
  if (max && !max->per_cpu)
    add(RuleNamed("MaxMemPerNode"), Resource::Kind::kMemory, "mem",
        std::optional(max->bytes / kMiB));
  return limits;
}

PreemptionConfig PreemptionOf(const ControllerConfig* config) {
  const bool on = config != nullptr && config->scheduling.preemption &&
                  config->scheduling.preemption->mode != PreemptMode::kOff;
  return on ? *config->scheduling.preemption : PreemptionConfig();
}

PreemptMode ModeOf(const PreemptionConfig& config, const PartitionRules& rules, const Qos* qos) {
  if (config.by == By::kPartition) return rules.preempt_mode.value_or(config.mode);
  return qos == nullptr ? PreemptMode::kOff : qos->preempt_mode.value_or(config.mode);
}

double Weighted(const PriorityWeight& weight, uint32_t value, uint32_t highest) {
  const double product = static_cast<double>(weight.weight) * value;
  return weight.normalized ? product / std::max(highest, 1U) : product;
}

// A weight that may be normalized is, unless the priorities of the waiting jobs show otherwise.
void SettleWeight(usage::DataView data, PriorityWeight& weight, const auto& value_of) {
  if (!weight.may_be_normalized || weight.weight == 0) return;
  weight.normalized = true;
  if (!data.queue()) return;
  for (const Job& job : data.queue()->index.table().jobs) {
    if (job.phase != Phase::kPending || job.priority.value_or(0) == 0) continue;
    const uint64_t value = value_of(job);
    if (value <= 1) continue;
    weight.normalized = *job.priority < value * weight.weight;
    if (weight.normalized) return;
  }
}

bool SharesNodesWithHigherTier(const usage::Cluster& cluster, const usage::PartitionUsage& own) {
  for (const usage::PartitionUsage& other : cluster.partitions()) {
    const auto& rules = other.partition.rules;
    if (!rules || rules->tier <= own.partition.rules->tier) continue;
    // Both lists are in the order of the cluster's own.
    const bool own_is_shorter = own.nodes.size() < other.nodes.size();
    for (const usage::NodeUsage* node : own_is_shorter ? own.nodes : other.nodes) {
      if (std::ranges::binary_search(own_is_shorter ? other.nodes : own.nodes, node)) return true;
    }
  }
  return false;
}

}  // namespace

const Policy& Policy::Of(usage::DataView data) { return data.Table<Policy>(); }

Policy::Policy(usage::DataView data)
    : config_(data.config()),
      scheduling_(config_ != nullptr ? config_->scheduling : SchedulingConfig()),
      preemption_(PreemptionOf(config_)),
      past_uses_(data.past_uses()),
      accounts_(data.associations(),
                config_ != nullptr ? std::string_view(config_->cluster_name) : "") {
  if (const QosTable* table = data.qos()) {
    for (const auto& [name, qos] : table->by_name) {
      qos_by_name_[name] = &qos;
      max_qos_priority_ = std::max(max_qos_priority_, qos.priority);
      has_grace_times_ |= qos.grace_seconds > 0;
    }
  }
  static const PartitionRules kDefaultRules;
  partitions_.reserve(data.cluster()->partitions().size());
  for (const usage::PartitionUsage& usage : data.cluster()->partitions()) {
    const Partition& partition = usage.partition;
    const PartitionRules& rules = partition.rules ? *partition.rules : kDefaultRules;
    partitions_.push_back({partitions_.size(), &partition, &rules, FindQos(rules.own_qos),
                           LimitsOf(partition, rules, config_)});
    partitions_by_name_[partition.name] = &partitions_.back();
    max_partition_factor_ = std::max(max_partition_factor_, rules.priority_factor);
    lowest_tier_ = std::min(lowest_tier_, rules.tier);
    has_grace_times_ |= rules.grace_seconds > 0;
  }
  SettleWeight(data, scheduling_.priority.qos, [&](const Job& job) {
    const Qos* qos = FindQos(job.qos);
    return qos != nullptr ? qos->priority : 0;
  });
  SettleWeight(data, scheduling_.priority.partition, [&](const Job& job) {
    const PartitionPolicy* partition =
        job.partitions.size() == 1 ? FindPartition(job.partitions[0]) : nullptr;
    return partition != nullptr ? partition->rules->priority_factor : 0;
  });
}

const PartitionPolicy* Policy::FindPartition(std::string_view name) const {
  const auto found = partitions_by_name_.find(name);
  return found == partitions_by_name_.end() ? nullptr : found->second;
}

const Qos* Policy::FindQos(std::string_view name) const {
  auto found = qos_by_name_.find(name);
  if (found == qos_by_name_.end() && !qos_by_name_.empty())
    found = qos_by_name_.find(ToLower(name));
  return found == qos_by_name_.end() ? nullptr : found->second;
}

const PastUse* Policy::PastUseOf(const Association& association) const {
  if (past_uses_ == nullptr) return nullptr;
  const auto found = past_uses_->of_associations.find(
      PastUses::KeyOf(association.account, association.user, ToLower(association.partition)));
  return found == past_uses_->of_associations.end() ? nullptr : &found->second;
}

const PastUse* Policy::PastUseOf(const Qos& qos) const {
  if (past_uses_ == nullptr) return nullptr;
  const auto found = past_uses_->of_qos.find(qos.name);
  return found == past_uses_->of_qos.end() ? nullptr : &found->second;
}

// A new job has no age. Its size, its TRES and the site's factor can only add to the result.
uint32_t Policy::PriorityOfNewJob(const PartitionPolicy& partition, const Qos* qos,
                                  const Association* association) const {
  const PriorityConfig& weights = scheduling_.priority;
  double priority =
      Weighted(weights.partition, partition.rules->priority_factor, max_partition_factor_);
  if (qos != nullptr) priority += Weighted(weights.qos, qos->priority, max_qos_priority_);
  // Slurm has rounded the factor to two decimals.
  if (const PastUse* use = association != nullptr ? PastUseOf(*association) : nullptr)
    priority += weights.fair_share_weight * std::max(use->fair_share - 0.005, 0.0);
  return static_cast<uint32_t>(std::min<double>(priority, UINT32_MAX));
}

Rank Policy::RankOf(const Job& job, const PartitionPolicy& partition) const {
  return {&partition, FindQos(job.qos), !job.extras->reservation.empty(), job.priority.value_or(0),
          job.id.number};
}

bool Policy::Outranks(const Rank& one, const Rank& other) const {
  const bool needs_priority =
      preemption_.needs_priority ||
      (preemption_.by == By::kPartition ? one.partition->rules->preempts_by_priority
                                        : one.qos != nullptr && one.qos->preempts_by_priority);
  if (needs_priority && one.priority <= other.priority) return false;
  if (preemption_.by == By::kPartition)
    return one.partition->rules->tier > other.partition->rules->tier;
  if (preemption_.by == By::kNothing || one.qos == nullptr || other.qos == nullptr) return false;
  if (one.qos != other.qos) return Contains(one.qos->preempts, other.qos->name);
  return PreemptsWithin(*one.qos) && one.priority > other.priority;
}

bool Policy::MayPreempt(const Rank& rank) const {
  if (preemption_.by == By::kPartition) return rank.partition->rules->tier > lowest_tier_;
  return preemption_.by == By::kQos && rank.qos != nullptr &&
         (!rank.qos->preempts.empty() || PreemptsWithin(*rank.qos));
}

bool Policy::ComesBefore(const Rank& a, const Rank& b) const {
  return Outranks(a, b) || (!Outranks(b, a) && a.Key() < b.Key());
}

PreemptMode Policy::Preempts(const Rank& one, const Rank& other) const {
  return Outranks(one, other) ? ModeOf(preemption_, *other.partition->rules, other.qos)
                              : PreemptMode::kOff;
}

uint32_t Policy::GraceSeconds(const Rank& preempted) const {
  if (preemption_.by == By::kPartition) return preempted.partition->rules->grace_seconds;
  return preempted.qos != nullptr ? preempted.qos->grace_seconds : 0;
}

uint32_t Policy::ExemptSeconds(const Rank& preempted) const {
  const Qos* first = preempted.partition->qos;
  const Qos* second = preempted.qos;
  if (second != nullptr && second->overrides_partition_qos) std::swap(first, second);
  for (const Qos* qos : {first, second}) {
    if (qos != nullptr && qos->exempt_seconds) return *qos->exempt_seconds;
  }
  return preemption_.exempt_seconds;
}

std::optional<bool> IsPreemptible(usage::DataView data, std::string_view partition,
                                  std::string_view qos_name) {
  const ControllerConfig* config = data.config();
  if (config == nullptr || !config->scheduling.preemption) return std::nullopt;
  const PreemptionConfig preemption = PreemptionOf(config);
  if (preemption.by == By::kNothing) return false;
  if (preemption.by == By::kPartition) {
    const usage::PartitionUsage* own =
        data.cluster() ? data.cluster()->FindPartition(partition) : nullptr;
    if (own == nullptr || !own->partition.rules) return std::nullopt;
    return ModeOf(preemption, *own->partition.rules, nullptr) != PreemptMode::kOff &&
           SharesNodesWithHigherTier(*data.cluster(), *own);
  }
  const QosTable* table = data.qos();
  const Qos* qos = table != nullptr ? table->Find(ToLower(qos_name)) : nullptr;
  if (qos == nullptr) return std::nullopt;
  if (qos->preempt_mode == PreemptMode::kOff) return false;
  return preemption.within_qos || qos->preempts_within ||
         std::any_of(table->by_name.begin(), table->by_name.end(),
                     [&](const auto& other) { return Contains(other.second.preempts, qos->name); });
}

}  // namespace slurmlens::fit
