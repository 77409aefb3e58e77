#include "api/messages/priorities.h"

#include "api/messages/freshness.h"
#include "fit/search/jobs_ahead.h"

namespace slurmlens::api {
namespace {

void FillPoints(const JobPriority& priority, v1::PriorityFactors& out) {
  out.set_in_partition(priority.partition);
  out.set_total(priority.total);
  out.set_age(priority[PriorityFactor::kAge]);
  out.set_association(priority[PriorityFactor::kAssociation]);
  out.set_fairshare(priority[PriorityFactor::kFairShare]);
  out.set_job_size(priority[PriorityFactor::kJobSize]);
  out.set_partition(priority[PriorityFactor::kPartition]);
  out.set_qos(priority[PriorityFactor::kQos]);
  out.set_tres(priority[PriorityFactor::kTres]);
  out.set_site(priority[PriorityFactor::kSite]);
  out.set_nice(priority[PriorityFactor::kNice]);
}

}  // namespace

void AddPriorityFactors(const Context& context, const jobs::Resolved& resolved, v1::Job& out) {
  if (!resolved.priorities || !context.data->cluster) return;
  const Job& job = *resolved.FirstPending();
  const PriorityTable& table = resolved.priorities->priorities;
  const JobPriority* own = BestPriorityOf(fit::Policy::Of(*context.data), table, job);
  if (own == nullptr) return;
  v1::PriorityFactors& factors = *out.mutable_priority_factors();
  FillPoints(*own, factors);
  SetTime(resolved.priorities->observed.wall, *factors.mutable_observed_at());
  if (!IsOpen(context.visibility.looked_up_jobs) || !context.visibility.has_all_jobs)
    return factors.set_message("Other users' priorities are private on this cluster.");
  if (job.reason_class != ReasonClass::kEligible)
    return factors.set_message("Its priority is not what holds it back.");
  const fit::JobsAhead ahead = fit::CompareWithJobsAhead(*context.data, table, job, *own);
  if (ahead.lead != nullptr) factors.mutable_separated_by()->assign(ahead.lead->name);
  factors.set_message(DescribeJobsAhead(ahead, *own));
}

}  // namespace slurmlens::api
