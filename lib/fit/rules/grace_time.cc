// The jobs that it would preempt have time to stop.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckGraceTime(const Facts& facts, const Shortage& shortage) {
  const Policy& policy = facts.context.policy;
  if (facts.context.waiting == nullptr || !policy.has_grace_times() ||
      !policy.MayPreempt(facts.submission().rank))
    return {};
  const Candidates more = shortage.finder.WithGraceTimes(shortage.candidates);
  return facts.hardware.Select(more.groups, more.usable) ? facts.NotNow(kGraceTimeRule)
                                                         : Rejections();
}

std::string DescribeGraceTime(const Rejection& rejection, const Listener&) {
  return fmt::format("In {} it would preempt jobs, and they first have their grace time.",
                     PlaceOf(rejection));
}

}  // namespace

const Rule kGraceTimeRule{.name = "GraceTime",
                          .subject = Subject::kTurn,
                          .without_nodes = CheckGraceTime,
                          .describe = DescribeGraceTime};

}  // namespace slurmlens::fit
