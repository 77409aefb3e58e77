#include "fit/search/jobs_ahead.h"

#include <map>

namespace slurmlens::fit {
namespace {

constexpr Lead kFactorLeads[] = {{"age", PriorityFactor::kAge, "time spent waiting"},
                                 {"association", PriorityFactor::kAssociation, "their association"},
                                 {"fairshare", PriorityFactor::kFairShare, "fair share"},
                                 {"job_size", PriorityFactor::kJobSize, "job size"},
                                 {"partition", PriorityFactor::kPartition, "their partition"},
                                 {"qos", PriorityFactor::kQos, "QOS"},
                                 {"tres", PriorityFactor::kTres, "the resources asked for"},
                                 {"site", PriorityFactor::kSite, "the site's own factor"},
                                 {"nice", PriorityFactor::kNice, "nice"}};
constexpr Lead kByPreemption{"preemption", std::nullopt, "the right to preempt it"};
constexpr Lead kByReservation{"reservation", std::nullopt, "a reservation"};
constexpr Lead kByTier{"partition_tier", std::nullopt, "a partition of a higher tier"};
constexpr Lead kByAdmin{"set_by_admin", std::nullopt, "a priority that an admin has set"};
constexpr Lead kBySubmission{"submit_order", std::nullopt, "earlier submission, at equal priority"};

// The jobs ahead that have one lead.
struct Leaders {
  const Lead* lead;
  uint64_t jobs = 0;
  std::vector<int64_t> points;
};

int64_t PointsOf(const JobPriority& priority, PriorityFactor factor) {
  return factor == PriorityFactor::kNice ? -priority[factor] : priority[factor];
}

// Slurm gives a job at least 1.
bool IsSetByAdmin(const JobPriority& priority) {
  return priority.total > 1 && priority.points == decltype(priority.points){};
}

// `squeue` shows one priority for a job that has another in each of its partitions.
Rank RankWith(const Policy& policy, const Job& job, const JobPriority& priority) {
  Rank rank = policy.RankOf(job, *policy.FindPartition(priority.partition));
  if (job.partitions.size() > 1) rank.priority = std::clamp<int64_t>(priority.total, 1, UINT32_MAX);
  return rank;
}

// `theirs` is null for a job that `sprio` has not listed. The result is null if it cannot be told.
const Lead* LeadOf(const Rank& other, const JobPriority* theirs, const Rank& rank,
                   const JobPriority& own) {
  if (other.Key() > rank.Key()) return &kByPreemption;
  if (other.in_reservation != rank.in_reservation) return &kByReservation;
  if (other.partition->rules->tier != rank.partition->rules->tier) return &kByTier;
  if (other.priority == rank.priority) return &kBySubmission;
  if (theirs == nullptr) return nullptr;
  if (IsSetByAdmin(*theirs) || IsSetByAdmin(own)) return &kByAdmin;
  const auto margin = [&](const Lead& lead) {
    return PointsOf(*theirs, *lead.factor) - PointsOf(own, *lead.factor);
  };
  const Lead* largest = std::ranges::max_element(kFactorLeads, {}, margin);
  return margin(*largest) > 0 ? largest : nullptr;
}

}  // namespace

const JobPriority* BestPriorityOf(const Policy& policy, const PriorityTable& table,
                                  const Job& job) {
  const JobPriority* best = nullptr;
  const auto standing = [&](const JobPriority& row) {
    return std::pair(policy.FindPartition(row.partition)->rules->tier, row.total);
  };
  for (const JobPriority& row : table.Of(job.raw_id)) {
    if (policy.FindPartition(row.partition) == nullptr || !Contains(job.partitions, row.partition))
      continue;
    if (best == nullptr || standing(row) > standing(*best)) best = &row;
  }
  return best;
}

JobsAhead CompareWithJobsAhead(usage::DataView data, const PriorityTable& table, const Job& job,
                               const JobPriority& own) {
  const Policy& policy = Policy::Of(data);
  const Rank rank = RankWith(policy, job, own);
  std::map<std::string_view, Leaders> by_lead;
  JobsAhead ahead;
  for (const WaitingJob* other : Waiting::Of(data).RivalsOf(job)) {
    const JobPriority* theirs = BestPriorityOf(policy, table, *other->job);
    const Rank their_rank =
        theirs != nullptr ? RankWith(policy, *other->job, *theirs) : other->rank;
    if (!policy.ComesBefore(their_rank, rank)) continue;
    ahead.jobs += other->job->tasks;
    const Lead* lead = LeadOf(their_rank, theirs, rank, own);
    if (lead == nullptr) continue;
    Leaders& leaders = by_lead.try_emplace(lead->name, Leaders{lead}).first->second;
    leaders.jobs += other->job->tasks;
    if (lead->factor) leaders.points.push_back((*theirs)[*lead->factor]);
  }
  for (auto& [name, leaders] : by_lead) {
    if (leaders.jobs <= ahead.jobs_with_lead) continue;
    std::ranges::sort(leaders.points);
    ahead = {ahead.jobs, leaders.lead, leaders.jobs,
             leaders.points.empty() ? 0 : leaders.points[leaders.points.size() / 2]};
  }
  return ahead;
}

std::string DescribeJobsAhead(const JobsAhead& ahead, const JobPriority& own) {
  if (ahead.jobs == 0) return "No eligible job is ahead of it.";
  if (ahead.lead == nullptr) return "Slurm does not show what puts other jobs ahead of it.";
  const bool is_one = ahead.jobs_with_lead == 1;
  const std::string who =
      ahead.jobs == 1 ? "The job ahead of it"
      : ahead.jobs == ahead.jobs_with_lead
          ? fmt::format("The {} jobs ahead of it", ahead.jobs)
          : fmt::format("{} of the {} jobs ahead of it", ahead.jobs_with_lead, ahead.jobs);
  const std::string lead =
      fmt::format("{} {} by {}", who, is_one ? "leads" : "lead", ahead.lead->words);
  if (!ahead.lead->factor) return lead + ".";
  return fmt::format("{}: {}{} against its {}.", lead, is_one ? "" : "typically ",
                     ahead.their_points, own[*ahead.lead->factor]);
}

}  // namespace slurmlens::fit
