// It has room, but jobs that come first wait for those nodes, and no backfill pass reaches it.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct BeyondBackfill {
  std::string_view setting;
};

Rejections CheckQueueDepth(const Facts& facts, const Shortage& shortage) {
  const std::string_view setting = shortage.finder.backfill_limit();
  if (setting.empty() ||
      !facts.hardware.Select(shortage.candidates.groups, shortage.candidates.unreserved))
    return {};
  return facts.NotNow(kQueueDepthRule, BeyondBackfill{setting});
}

std::string DescribeQueueDepth(const Rejection& rejection, const Listener&) {
  return fmt::format(
      "There is room in {}, but jobs that come first wait for those nodes, and no backfill pass "
      "would reach this one ({}).",
      PlaceOf(rejection), rejection.As<BeyondBackfill>()->setting);
}

}  // namespace

const Rule kQueueDepthRule{.name = "Priority",
                           .subject = Subject::kTurn,
                           .without_nodes = CheckQueueDepth,
                           .describe = DescribeQueueDepth};

}  // namespace slurmlens::fit
