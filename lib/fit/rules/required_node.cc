// The job names a node that could never hold it, or that has no room for it now.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct RequiredNode {
  const NodeState* state;
};

std::optional<RequiredNode> FirstRequiredOutside(const Facts& facts, const NodeSet& nodes) {
  for (const NodeId id : facts.hardware.required) {
    if (!nodes.Has(id)) return RequiredNode{&facts.context.inventory.nodes[id]};
  }
  return std::nullopt;
}

Rejections CheckRequiredNodes(const Facts& facts) {
  if (facts.hardware.required.empty()) return {};
  const auto node = FirstRequiredOutside(facts, facts.hardware.LargeEnough());
  return node ? facts.Never(kRequiredNodeRule, *node) : Rejections();
}

Rejections CheckRequiredNodesNow(const Facts& facts, const Shortage& shortage) {
  const auto node = FirstRequiredOutside(facts, shortage.candidates.with_room);
  return node ? facts.NotNow(kRequiredNodeRule, *node) : Rejections();
}

std::string DescribeRequiredNode(const Rejection& rejection, const Listener&) {
  const NodeState& state = *rejection.As<RequiredNode>()->state;
  const std::string name = MarkNode(state.node->name);
  if (rejection.permanent)
    return fmt::format("It names {}, which cannot hold it in {}.", name, PlaceOf(rejection));
  if (state.readiness == Readiness::kReady || state.readiness == Readiness::kMustBoot)
    return fmt::format("It names {}, which has too little idle.", name);
  return fmt::format("It names {}, which takes no job now: it is {}{}{}.", name, state.node->state,
                     state.node->flags.empty() ? "" : "+", Join(state.node->flags, "+"));
}

}  // namespace

const Rule kRequiredNodeRule{.name = "RequiredNode",
                             .subject = Subject::kSize,
                             .before_search = CheckRequiredNodes,
                             .without_nodes = CheckRequiredNodesNow,
                             .describe = DescribeRequiredNode};

}  // namespace slurmlens::fit
