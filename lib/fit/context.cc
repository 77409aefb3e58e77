#include "fit/context.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kMaxReservationsTried = 8;

bool IsOffered(const FitContext& context, const Request& request,
               const PartitionPolicy& partition) {
  if (!request.partitions.empty()) return Contains(request.partitions, partition.name());
  if (context.inventory.NodesOf(partition).empty()) return false;
  return !context.submitter.user.empty() ||
         (partition.partition->hidden != true && !partition.rules->root_only &&
          !partition.rules->requires_reservation);
}

std::vector<usage::SubmitOptions> OptionsFor(const FitContext& context, const Request& request,
                                             const PartitionPolicy& partition) {
  std::vector<usage::SubmitOptions> ways =
      context.submitter.user.empty()
          ? std::vector{usage::OptionsForAnyone(*partition.partition, context.policy.config())}
          : usage::WaysToSubmit(context.submitter, *partition.partition, request.qos);
  // Where the user's associations are unknown, only the partition's lists can refuse a name.
  const auto name = [](const std::string& asked, bool known, const AccessList& list,
                       std::string& own, bool& named) {
    if (asked.empty()) return true;
    named = true;
    if (!known) own = asked;
    return own == asked && (known || usage::Allows(list, asked));
  };
  std::vector<usage::SubmitOptions> kept;
  for (usage::SubmitOptions& way : ways) {
    const bool known = way.association != nullptr;
    if (name(request.account, known, {}, way.account, way.name_account) &&
        name(request.qos, known, partition.rules->qos, way.qos, way.name_qos)) {
      kept.push_back(std::move(way));
    }
  }
  return kept;
}

// The one that is named, or else the first few that the user may use.
std::vector<const ReservedNodes*> ReservationsFor(const FitContext& context,
                                                  const Request& request) {
  std::vector<const ReservedNodes*> found;
  const std::vector<ReservedNodes>& all = context.inventory.reservations;
  if (request.reservation.empty() && context.submitter.user.empty()) return found;
  for (size_t i = 0; i < all.size() && found.size() < kMaxReservationsTried; ++i) {
    const Reservation& reservation = *all[i].reservation;
    if (all[i].end <= context.now || !context.disclosure.reservations[i]) continue;
    // A maintenance reservation is for those who maintain the nodes.
    if (request.reservation.empty()
            ? !reservation.maintenance && usage::MayUse(context.submitter, reservation)
            : reservation.name == request.reservation) {
      found.push_back(&all[i]);
    }
  }
  return found;
}

bool Admits(const FitContext& context, const ReservedNodes& reserved,
            const Submission& submission) {
  const Reservation& reservation = *reserved.reservation;
  return (context.submitter.user.empty() ||
          usage::MayUse(context.submitter, submission.options.association, reservation)) &&
         usage::Allows(reservation.partitions, submission.partition().name()) &&
         (submission.options.qos.empty() ||
          usage::Allows(reservation.qos, submission.options.qos)) &&
         (reservation.allows_other_nodes ||
          reserved.nodes.Overlaps(context.inventory.NodesOf(submission.partition())));
}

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

void Disclosure::Apply(Rejection& rejection) const {
  if (rejection.kind != Rejection::Kind::kLimit) return;
  rejection.is_private = !ShowsLimit(rejection.limit);
  if (rejection.is_private || (rejection.used && !ShowsUse(rejection.limit))) {
    rejection.used.reset();
    rejection.seconds.reset();
    rejection.available = 0;
    rejection.freeing_job = nullptr;
  }
  if (rejection.freeing_job == nullptr || !job(*rejection.freeing_job)) {
    rejection.freeing_job = nullptr;
    rejection.lifts_at = kNoEnd;
  }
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

std::vector<Submission> SubmissionsFor(const FitContext& context, const Request& request) {
  const std::vector<const ReservedNodes*> reservations = ReservationsFor(context, request);
  std::vector<Submission> all;
  for (const PartitionPolicy& partition : context.policy.partitions()) {
    if (!IsOffered(context, request, partition)) continue;
    std::vector<Submission> plain;
    for (usage::SubmitOptions& options : OptionsFor(context, request, partition)) {
      const Association* association = options.association;
      const Charge charge{&partition, context.policy.FindQos(options.qos), association,
                          context.submitter.user,
                          association != nullptr ? std::string_view(association->account) : ""};
      plain.push_back({charge, std::move(options), nullptr, RankOf(context, charge)});
    }
    if (request.reservation.empty()) all.insert(all.end(), plain.begin(), plain.end());
    for (const ReservedNodes* reservation : reservations) {
      for (const Submission& submission : plain) {
        if (!Admits(context, *reservation, submission)) continue;
        all.push_back(submission);
        all.back().reservation = reservation;
        all.back().rank.in_reservation = true;
      }
    }
  }
  return all;
}

}  // namespace slurmlens::fit
