#include "fit/placement/preemptor.h"

namespace slurmlens::fit {

Preemptor::Preemptor(const Inventory& inventory, const Rank& rank, int64_t now)
    : rules_(inventory.job_groups.size()),
      exempt_priority_(inventory.policy.preemption().exempt_priority.value_or(UINT32_MAX)),
      now_(now),
      nodes_(inventory.NoNodes()),
      kept_nodes_(nodes_) {
  const Policy& policy = inventory.policy;
  if (!policy.MayPreempt(rank)) return;
  for (size_t i = 0; i < rules_.size(); ++i) {
    const NodeJobGroup& group = inventory.job_groups[i];
    if (group.partition == nullptr) continue;
    const Rank lowest{group.partition, group.qos};
    const PreemptMode mode = policy.Preempts(rank, lowest);
    if (mode == PreemptMode::kOff) {
      kept_nodes_ |= group.nodes;
      continue;
    }
    const Rank equal{group.partition, group.qos, false, rank.priority};
    rules_[i] = {mode, policy.Preempts(rank, equal) == PreemptMode::kOff,
                 policy.ExemptSeconds(lowest),
                 mode == PreemptMode::kEnd ? policy.GraceSeconds(lowest) : 0};
    if (rules_[i].by_priority) priority_ = rank.priority;
    nodes_ |= group.nodes;
  }
}

}  // namespace slurmlens::fit
