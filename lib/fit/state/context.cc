#include "fit/state/context.h"

namespace slurmlens::fit {
namespace {

// A waiting job keeps its priority for as long as nothing changes that the priority is made of.
Rank RankOf(const FitContext& context, const Charge& charge) {
  Rank rank{charge.partition, charge.qos, false,
            context.policy.PriorityOfNewJob(*charge.partition, charge.qos, charge.association)};
  if (const Job* job = context.job) {
    rank.job_number = job->id.number;
    if (Contains(job->partitions, charge.partition->name()) &&
        charge.qos == context.policy.FindQos(job->qos) &&
        (charge.association == nullptr || EqualsIgnoringCase(charge.account, job->account))) {
      rank.priority = job->priority.value_or(0);
    }
  }
  return rank;
}

}  // namespace

Disclosure Disclosure::OfEverything(const Inventory& inventory) {
  return {.own_limits = true,
          .account_limits = true,
          .own_use = true,
          .group_use = true,
          .own_past_use = true,
          .group_past_use = true,
          .estimates = true,
          .job = [](const Job&) { return true; },
          .reservations = std::vector(inventory.reservations.size(), true)};
}

bool Disclosure::ShowsLimit(const AppliedLimit& limit) const {
  return limit.association == nullptr ||
         (limit.association->user.empty() ? account_limits : own_limits);
}

bool Disclosure::ShowsUse(const AppliedLimit& limit) const {
  const bool own = limit.association != nullptr ? !limit.association->user.empty()
                                                : limit.rule().pool == Pool::kUser;
  const Measure measure = limit.rule().measure;
  const bool is_past = measure == Measure::kSpentMinutes || measure == Measure::kSpentTime;
  return ShowsLimit(limit) && (own ? own_use : group_use) &&
         (!is_past || (own ? own_past_use : group_past_use));
}

void Disclosure::Apply(BrokenLimit& broken) const {
  broken.is_private = !ShowsLimit(broken.limit);
  if (broken.is_private || (broken.used && !ShowsUse(broken.limit))) {
    broken.used.reset();
    broken.longest_seconds.reset();
    broken.available = 0;
    broken.freeing_job = nullptr;
  }
  if (broken.freeing_job != nullptr && !job(*broken.freeing_job)) broken.freeing_job = nullptr;
}

FitContext::FitContext(usage::DataView data, int64_t now, bool has_all_jobs,
                       usage::Submitter submitter, Disclosure disclosure)
    : data(data),
      now(now),
      inventory(Inventory::Of(data)),
      policy(inventory.policy),
      plan(Plan::Of(data, now)),
      waiting(data.queue() && has_all_jobs ? &Waiting::Of(data) : nullptr),
      use(waiting != nullptr && disclosure.own_use && !submitter.user.empty()
              ? LimitUse::Of(data, now)
              : nullptr),
      submitter(std::move(submitter)),
      disclosure(std::move(disclosure)) {}

Submission SubmissionOf(const FitContext& context, const PartitionPolicy& partition,
                        usage::SubmitOptions options, const ReservedNodes* reservation) {
  const Association* association = options.association;
  const Charge charge{&partition, context.policy.FindQos(options.qos), association,
                      context.submitter.user,
                      association != nullptr ? std::string_view(association->account) : ""};
  Rank rank = RankOf(context, charge);
  rank.in_reservation = reservation != nullptr;
  return {charge, std::move(options), reservation, rank};
}

}  // namespace slurmlens::fit
