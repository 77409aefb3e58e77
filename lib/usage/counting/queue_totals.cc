#include "usage/counting/queue_totals.h"

#include "usage/counting/job_gpus.h"

namespace slurmlens::usage {
namespace {

bool IsEligible(const Job& job) {
  return job.phase == Phase::kPending && job.reason_class == ReasonClass::kEligible;
}

class ScopeSum {
 public:
  void Add(const Job& job, const std::vector<TypedGpus>& models) {
    totals_.all.Add(job);
    users_[job.user].Add(job);
    if (!job.account.empty()) accounts_[job.account].Add(job);
    if (job.phase != Phase::kPending) return;
    for (const TypedGpus& gpus : models) {
      totals_.pending_gpus[std::string(gpus.type)][static_cast<size_t>(job.reason_class)] +=
          uint64_t{gpus.count} * job.tasks;
    }
    if (!IsEligible(job)) return;
    if (const std::optional<UnixTime> since =
            job.eligible_time ? job.eligible_time : job.submit_time) {
      totals_.oldest_eligible_time =
          std::min(*since, totals_.oldest_eligible_time.value_or(*since));
    }
  }

  ScopeTotals Finish() && {
    totals_.users = Rank(users_);
    totals_.accounts = Rank(accounts_);
    return std::move(totals_);
  }

 private:
  using TotalsByName = absl::flat_hash_map<std::string_view, UsageTotals>;

  static std::vector<UsageTotals> Rank(const TotalsByName& all_totals) {
    std::vector<UsageTotals> ranked;
    ranked.reserve(all_totals.size());
    for (const auto& [name, totals] : all_totals) ranked.emplace_back(totals).name = name;
    std::ranges::sort(ranked, [](const UsageTotals& a, const UsageTotals& b) {
      return std::tie(b.gpus.running, b.gpus.pending, a.name) <
             std::tie(a.gpus.running, a.gpus.pending, b.name);
    });
    return ranked;
  }

  ScopeTotals totals_;
  TotalsByName users_;
  TotalsByName accounts_;
};

}  // namespace

void ByPhase::Add(Phase phase, uint64_t amount) {
  if (phase == Phase::kRunning) running += amount;
  if (phase == Phase::kSuspended) suspended += amount;
  if (phase == Phase::kPending) pending += amount;
}

void UsageTotals::Add(const Job& job) {
  jobs.Add(job.phase, job.tasks);
  if (HasReleased(job.state)) return;
  const uint64_t job_gpus = uint64_t{job.gpus} * job.tasks;
  gpus.Add(job.phase, job_gpus);
  if (IsEligible(job)) eligible_gpus += job_gpus;
  has_mixed_reasons |= job.has_mixed_reasons && job_gpus > 0;
  if (HoldsResources(job)) shards += job.resources->shards;
}

const ScopeTotals& QueueTotals::In(std::string_view partition) const {
  static const ScopeTotals kNoJobs;
  if (partition.empty()) return cluster;
  const auto found = partitions.find(partition);
  return found == partitions.end() ? kNoJobs : found->second;
}

QueueTotals SumQueue(const JobTable& table, const Cluster* cluster, const CountingRules& rules) {
  QueueTotals totals;
  ScopeSum whole;
  absl::flat_hash_map<std::string_view, ScopeSum> partitions;
  absl::flat_hash_map<decltype(totals.account_gpus)::key_type, ByPhase> account_gpus;
  for (const Job& job : table.jobs) {
    if (IsFinal(job.phase) || job.phase == Phase::kUnknown) continue;
    const std::vector<TypedGpus> models =
        HasReleased(job.state) ? std::vector<TypedGpus>() : GpusByModel(job, cluster, rules);
    whole.Add(job, models);
    for (const std::string_view name : job.partitions) partitions[name].Add(job, models);
    if (job.task_list_cut) ++totals.cut_task_lists;
    if (job.account.empty()) continue;
    for (const TypedGpus& gpus : models) {
      account_gpus[{job.account, Join(job.partitions, ","), std::string(gpus.type)}].Add(
          job.phase, uint64_t{gpus.count} * job.tasks);
    }
  }
  totals.cluster = std::move(whole).Finish();
  for (auto& [name, sum] : partitions) totals.partitions[name] = std::move(sum).Finish();
  totals.account_gpus.insert(account_gpus.begin(), account_gpus.end());
  return totals;
}

}  // namespace slurmlens::usage
