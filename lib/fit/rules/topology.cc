// There are enough nodes, but not in one tree or block.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct NodesApart {
  bool has_blocks;
  uint32_t segment;
};

std::optional<NodesApart> OnlyApart(const Hardware& hardware,
                                    const std::vector<const NodeGroup*>& groups,
                                    const NodeSet& nodes) {
  if (hardware.network == nullptr || !hardware.WouldDoApart(groups, nodes) ||
      hardware.Select(groups, nodes))
    return std::nullopt;
  return NodesApart{hardware.network->has_blocks(), hardware.segment};
}

Rejections CheckTopology(const Facts& facts) {
  if (facts.hardware.selection) return {};
  const auto apart = OnlyApart(facts.hardware, facts.hardware.groups, facts.hardware.capable);
  return apart ? facts.Never(kTopologyRule, *apart) : Rejections();
}

Rejections CheckTopologyNow(const Facts& facts, const Shortage& shortage) {
  const auto apart =
      OnlyApart(facts.hardware, shortage.candidates.groups, shortage.candidates.with_gres);
  return apart ? facts.NotNow(kTopologyRule, *apart) : Rejections();
}

std::string DescribeTopology(const Rejection& rejection, const Listener&) {
  const auto& [has_blocks, segment] = *rejection.As<NodesApart>();
  const std::string together =
      !has_blocks    ? "under one switch"
      : segment == 0 ? "within as few blocks as its size needs"
                     : fmt::format("in whole segments of {}, each within a block", segment);
  return fmt::format("There are enough nodes{} in {}, but not {}.",
                     rejection.permanent ? "" : " with room", PlaceOf(rejection), together);
}

}  // namespace

const Rule kTopologyRule{.name = "Topology",
                         .subject = Subject::kSize,
                         .before_search = CheckTopology,
                         .without_nodes = CheckTopologyNow,
                         .describe = DescribeTopology};

}  // namespace slurmlens::fit
