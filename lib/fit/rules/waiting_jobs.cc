// The nodes that have room are kept for jobs that come first.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckWaitingJobs(const Facts& facts, const Shortage& shortage) {
  const Candidates& found = shortage.candidates;
  if (!facts.hardware.Select(found.groups, found.unreserved)) return {};
  Rejections one = facts.NotNow(kWaitingJobsRule);
  if (!facts.context.disclosure.estimates) return one;
  one[0].longest_seconds = shortage.finder.LongestTime(found.unreserved, [&](NodeId node) {
    return facts.context.plan->promises().nodes.Has(node)
               ? shortage.finder.PromisedAt(node, found.by_preemption.Has(node))
               : kNoEnd;
  });
  return one;
}

std::string DescribeWaitingJobs(const Rejection& rejection, const Listener&) {
  return WithLongestTime(
      fmt::format("The nodes of {} that have room are kept for waiting jobs that come first.",
                  PlaceOf(rejection)),
      rejection);
}

}  // namespace

const Rule kWaitingJobsRule{.name = "Priority",
                            .subject = Subject::kTurn,
                            .without_nodes = CheckWaitingJobs,
                            .describe = DescribeWaitingJobs};

}  // namespace slurmlens::fit
