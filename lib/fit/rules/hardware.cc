// Even empty nodes are too small, or too few.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct TooLarge {
  uint64_t needed_nodes = 0;
  uint64_t capable_nodes = 0;
  bool is_spread = false;        // Slurm may divide the job among its nodes as it likes.
  NodeResources need;            // On one node.
  NodeResources most;            // The most of each that any one node has.
  bool takes_more_cpus = false;  // Than it asks for, as for whole cores or a cap on memory.
};

Rejections CheckHardware(const Facts& facts) {
  return facts.hardware.selection ? Rejections() : facts.Never(kHardwareRule);
}

void CompleteHardware(const Facts& facts, const StartFinder&, Rejection& rejection) {
  const Inventory& inventory = facts.context.inventory;
  const Shape& shape = facts.shape();
  TooLarge details{shape.min_nodes(), facts.hardware.capable.size(), !shape.is_fixed(),
                   shape.Asked(shape.least())};
  std::vector<bool> seen(inventory.hardware_count);
  facts.hardware.allowed.ForEach([&](NodeId id) {
    if (seen[inventory.hardware[id]]) return;
    seen[inventory.hardware[id]] = true;
    const NodeState& node = inventory.nodes[id];
    if (details.most.cpus < node.total.cpus)
      details.need.cpus = shape.Need(shape.least(), node).cpus;
    if (rejection.unjudged_layout.empty())
      rejection.unjudged_layout =
          shape.UnjudgedRefusal(node, *facts.partition().rules, inventory.policy.scheduling());
    details.most = Larger(details.most, shape.Whole(node));
  });
  const Size& size = facts.attempt.size;
  details.takes_more_cpus =
      details.need.cpus > details.most.cpus &&
      std::max(size.cpus, size.cpus_per_task * shape.least().tasks) <= details.most.cpus;
  rejection.details = details;
}

std::string DescribeHardware(const Rejection& rejection, const Listener&) {
  const std::string place = PlaceOf(rejection);
  const TooLarge details = rejection.details.has_value() ? *rejection.As<TooLarge>() : TooLarge();
  if (details.capable_nodes > 0) {
    return details.is_spread
               ? fmt::format("The nodes of {} cannot hold it, even together.", place)
               : fmt::format("Only {} of {} could hold it, not {}.",
                             Plural(details.capable_nodes, "node"), place, details.needed_nodes);
  }
  if (details.most.cpus == 0) return fmt::format("It may use no node of {}.", place);
  const std::vector<std::string> parts = Shortfalls(details.need, details.most, rejection.gpus);
  if (parts.empty()) return fmt::format("No node of {} has all of that.", place);
  return fmt::format("In {}, no node has more than {}{}.", place, ListInWords(parts),
                     details.takes_more_cpus
                         ? ", and Slurm would give it " + Plural(details.need.cpus, "CPU")
                         : "");
}

}  // namespace

const Rule kHardwareRule{.name = "Hardware",
                         .subject = Subject::kSize,
                         .before_search = CheckHardware,
                         .complete = CompleteHardware,
                         .describe = DescribeHardware};

}  // namespace slurmlens::fit
