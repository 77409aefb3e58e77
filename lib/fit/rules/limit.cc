// The job would break a limit of its partition, QOS or association. fit/limits has which hold.

#include "fit/limits/limit_words.h"
#include "fit/rules/rule_list.h"

namespace slurmlens::fit {
namespace {

Rejections RejectionsByLimits(const Facts& facts, const Demand& demand, bool may_be_permanent) {
  Rejections rejections;
  for (BrokenLimit& broken : facts.terms.BrokenBy(demand)) {
    broken.permanent &= may_be_permanent;
    rejections.push_back(
        RejectionByLimit(facts.submission().charge, broken, facts.context.disclosure));
    rejections.back().gpus = facts.attempt.kind;
  }
  return rejections;
}

Rejections CheckLimits(const Facts& facts) {
  return RejectionsByLimits(facts, facts.hardware.demand, /*may_be_permanent=*/true);
}

// Other nodes, when they come free, would do.
Rejections CheckLimitsOnNodes(const Facts& facts, const Demand& demand) {
  return RejectionsByLimits(facts, demand, /*may_be_permanent=*/false);
}

void CompleteLimit(const Facts& facts, const StartFinder&, Rejection& rejection) {
  if (!rejection.permanent ||
      rejection.As<BrokenLimit>()->limit.resource().kind != Resource::Kind::kCpus)
    return;
  rejection.unjudged_layout =
      facts.shape().UnjudgedRefusal(facts.context.inventory.nodes[*facts.hardware.allowed.first()],
                                    *facts.partition().rules, facts.context.policy.scheduling());
}

std::string DescribeBrokenLimit(const Rejection& rejection, const Listener& listener) {
  return DescribeLimit(*rejection.As<BrokenLimit>(), rejection.charge.user, listener.is_owner);
}

}  // namespace

const Rule kLimitRule{.name = "Limit",
                      .subject = Subject::kLimit,
                      .before_search = CheckLimits,
                      .on_chosen_nodes = CheckLimitsOnNodes,
                      .complete = CompleteLimit,
                      .describe = DescribeBrokenLimit};

Rejection RejectionByLimit(const Charge& charge, BrokenLimit broken, const Disclosure& disclosure) {
  disclosure.Apply(broken);
  return {.rule = &kLimitRule,
          .permanent = broken.permanent,
          .charge = charge,
          .details = broken,
          .holds_until = broken.freeing_job != nullptr ? EndOf(*broken.freeing_job) : kNoEnd,
          .longest_seconds = broken.longest_seconds};
}

}  // namespace slurmlens::fit
