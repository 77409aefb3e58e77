// No node of the partition has the features.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckConstraint(const Facts& facts) {
  if (facts.hardware.selection) return {};
  NodeSet own = facts.context.inventory.NodesOf(facts.partition());
  if (facts.attempt.kind != nullptr) own &= facts.attempt.kind->nodes;
  if (own.empty() || own.Overlaps(*facts.hardware.choice)) return {};
  return facts.Never(kConstraintRule);
}

std::string DescribeConstraint(const Rejection& rejection, const Listener&) {
  return fmt::format("No node of {} meets the constraint{}.", PlaceOf(rejection),
                     rejection.gpus != nullptr ? " and has such GPUs" : "");
}

}  // namespace

const Rule kConstraintRule{.name = "Constraint",
                           .subject = Subject::kPlace,
                           .before_search = CheckConstraint,
                           .describe = DescribeConstraint};

}  // namespace slurmlens::fit
