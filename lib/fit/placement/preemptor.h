#pragma once

// Which running jobs one job may preempt, and when.

#include <vector>

#include "fit/state/inventory.h"

namespace slurmlens::fit {

// Equal for ranks that may preempt the same jobs.
class Preemptor {
 public:
  struct Effect {
    PreemptMode mode = PreemptMode::kOff;
    int64_t from = kNoEnd;      // When the job is no longer exempt.
    int64_t grace_seconds = 0;  // How long it then has to stop.
  };

  Preemptor(const Inventory& inventory, const Rank& rank, int64_t now);

  bool operator==(const Preemptor& other) const {
    return rules_ == other.rules_ && priority_ == other.priority_;
  }

  // No other node has a job that it may preempt.
  const NodeSet& nodes() const { return nodes_; }
  // Each of these has a job that it may not.
  const NodeSet& kept_nodes() const { return kept_nodes_; }

  Effect EffectOn(const NodeJob& holder) const {
    const Rule& rule = rules_[holder.group];
    if (rule.mode == PreemptMode::kOff || holder.is_component ||
        holder.priority >= exempt_priority_ || (rule.by_priority && holder.priority >= priority_))
      return {};
    const int64_t exempt_until =
        rule.exempt_seconds == 0 ? 0 : holder.job->start_time.value_or(now_) + rule.exempt_seconds;
    return {rule.mode, std::max(now_, exempt_until), rule.grace_seconds};
  }

 private:
  struct Rule {
    PreemptMode mode = PreemptMode::kOff;
    bool by_priority = false;  // As within one QOS.
    int64_t exempt_seconds = 0;
    int64_t grace_seconds = 0;

    bool operator==(const Rule&) const = default;
  };

  std::vector<Rule> rules_;  // For each of Inventory::job_groups.
  uint32_t priority_ = 0;
  uint64_t exempt_priority_;
  int64_t now_;
  NodeSet nodes_;
  NodeSet kept_nodes_;
};

}  // namespace slurmlens::fit
