// The partition is not UP.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckPartitionState(const Facts& facts) {
  const std::string& state = facts.partition().partition->state;
  return state.empty() || state == "UP" ? Rejections()
                                        : facts.NotNow(kPartitionStateRule, {}, kNoEnd);
}

std::string DescribePartitionState(const Rejection& rejection, const Listener&) {
  return fmt::format("Partition {} is {}.", MarkPartition(rejection.charge.partition->name()),
                     rejection.charge.partition->partition->state);
}

}  // namespace

const Rule kPartitionStateRule{.name = "PartitionState",
                               .subject = Subject::kPlace,
                               .before_search = CheckPartitionState,
                               .describe = DescribePartitionState};

}  // namespace slurmlens::fit
