#include "fit/limits/job_terms.h"

namespace slurmlens::fit {

JobTerms::JobTerms(const FitContext& context, const Request& request, const Attempt& attempt,
                   const Hardware& hardware, std::span<const AppliedLimit> counted_in)
    : context_(context),
      charge_(attempt.submission->charge),
      counted_in_(counted_in),
      limits_(hardware.selection ? LimitsOn(context.inventory, charge_)
                                 : std::vector<AppliedLimit>()),
      seconds_(attempt.seconds) {
  if (seconds_ == 0) {
    const TimeLimits times = TimeLimitsOf(charge_, limits_, hardware.demand.given);
    must_name_time_ = times.by_default > times.longest && times.longest > 0;
    seconds_ = must_name_time_ ? times.longest : times.by_default;
  }
  least_seconds_ = request.min_seconds > 0 ? std::min(request.min_seconds, seconds_) : seconds_;
}

std::vector<BrokenLimit> JobTerms::BrokenBy(Demand demand) const {
  demand.seconds = least_seconds_;
  demand.asked_seconds = seconds_;
  // Slurm checks a job that is moved as it does a new one.
  const Job* job = context_.job;
  demand.is_submitted = job != nullptr && charge_.qos == context_.policy.FindQos(job->qos) &&
                        EqualsIgnoringCase(charge_.account, job->account) &&
                        Contains(job->partitions, charge_.partition->name());
  demand.counted_in = counted_in_;
  return BrokenLimits(context_.policy, context_.use.get(), charge_, limits_, demand);
}

}  // namespace slurmlens::fit
