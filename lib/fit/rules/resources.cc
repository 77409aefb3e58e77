// Too little is idle.

#include "fit/rules/rule_list.h"
#include "fit/words/flags.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct TooLittleIdle {
  uint64_t usable_nodes = 0;
  uint64_t needed_nodes = 0;
  bool is_spread = false;  // Slurm may divide the job among its nodes as it likes.
  bool is_exclusive = false;
  bool is_default_memory = false;
  bool leaves_out_reserved = false;  // Reserved nodes have something idle too.
  NodeResources need;                // On one node.
  NodeResources most;                // The most of each that any one node offers.
};

Rejections CheckResources(const Facts& facts, const Shortage& shortage) {
  return facts.NotNow(kResourcesRule, TooLittleIdle{shortage.candidates.usable.size()});
}

void CompleteResources(const Facts& facts, const StartFinder& finder, Rejection& rejection) {
  const Inventory& inventory = facts.context.inventory;
  if (!facts.hardware.selection) return;
  const NodeSelection& when_empty = *facts.hardware.selection;
  auto& details = std::any_cast<TooLittleIdle&>(rejection.details);
  details.needed_nodes = when_empty.nodes.size();
  details.is_spread = !facts.shape().is_fixed();
  details.is_exclusive = facts.shape().exclusive();
  details.is_default_memory = !facts.attempt.size.names_memory();
  details.need =
      facts.shape().Need(when_empty.allocations[0], inventory.nodes[when_empty.nodes[0]]);
  finder.OpenNodes().ForEach([&](NodeId node) {
    details.most =
        Larger(details.most, finder.free_resources().Idle(node).value_or(NodeResources()));
  });
  if (rejection.reservation != nullptr) return;
  (facts.hardware.allowed & inventory.ready)
      .ForEachAlsoIn(inventory.with_reservations, [&](NodeId id) {
        const NodeState& node = inventory.nodes[id];
        details.leaves_out_reserved |= node.reserved && node.free.cpus > 0 &&
                                       (rejection.gpus == nullptr || node.free.gpus > 0);
      });
}

std::string DescribeResources(const Rejection& rejection, const Listener&) {
  const TooLittleIdle& details = *rejection.As<TooLittleIdle>();
  const std::string place =
      PlaceOf(rejection) + (details.leaves_out_reserved ? " outside reservations" : "");
  if (details.usable_nodes > 0) {
    return details.is_spread || details.usable_nodes >= details.needed_nodes
               ? fmt::format("The nodes of {} have too little idle, even together.", place)
               : fmt::format("There is room on only {} of {}, not {}.",
                             Plural(details.usable_nodes, "node"), place, details.needed_nodes);
  }
  if (details.is_exclusive) return fmt::format("No node of {} that would do is empty.", place);
  if (details.most.cpus == 0 && rejection.gpus == nullptr)
    return fmt::format("No node of {} has an idle CPU.", place);
  if (rejection.gpus != nullptr && details.most.gpus == 0)
    return fmt::format("No node of {} has an idle {}.", place,
                       GpusInWords(1, rejection.gpus->model).substr(2));
  const std::vector<std::string> parts = Shortfalls(details.need, details.most, rejection.gpus);
  if (parts.empty()) return fmt::format("No node of {} has all of that idle at once.", place);
  std::string text =
      fmt::format("In {}, the most that one node offers is {}.", place, ListInWords(parts));
  if (details.is_default_memory && details.most.memory < details.need.memory)
    text += fmt::format(" Slurm's default memory is {}.", MemoryArgument(details.need.memory));
  return text;
}

}  // namespace

const Rule kResourcesRule{.name = "Resources",
                          .subject = Subject::kSize,
                          .without_nodes = CheckResources,
                          .complete = CompleteResources,
                          .describe = DescribeResources};

}  // namespace slurmlens::fit
