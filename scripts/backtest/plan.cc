#include "plan.h"

#include <algorithm>

namespace slurmlens::backtest {
namespace {

// As in the daemon's plan, the jobs after these are taken to fill the cluster evenly.
constexpr size_t kMaxPlannedJobs = 500;

// How many nodes are taken at each time.
class Occupancy {
 public:
  Occupancy(int64_t now, int64_t nodes) : nodes_(nodes), steps_{{now, 0}} {}

  int64_t FirstStart(int64_t nodes, int64_t seconds) const {
    int64_t start = steps_[0].from;
    for (size_t i = 0; i + 1 < steps_.size() && steps_[i].from < start + seconds; ++i) {
      if (steps_[i].taken + nodes > nodes_) start = steps_[i + 1].from;
    }
    return start;
  }

  void Take(int64_t nodes, int64_t from, int64_t until) {
    const size_t first = StepAt(from);
    for (size_t i = first, end = StepAt(until); i < end; ++i) steps_[i].taken += nodes;
  }

 private:
  struct Step {
    int64_t from;
    int64_t taken;
  };

  // Makes one begin at that time, and returns its position.
  size_t StepAt(int64_t time) {
    auto step = std::ranges::lower_bound(steps_, time, {}, &Step::from);
    if (step == steps_.end() || step->from != time)
      step = steps_.insert(step, {time, std::prev(step)->taken});
    return step - steps_.begin();
  }

  const int64_t nodes_;
  std::vector<Step> steps_;  // Nothing is taken in the last.
};

int64_t SecondsOf(const TracedJob& job) { return std::max<int64_t>(job.limit, 1); }

}  // namespace

int64_t PlannedStart(const TracedJob& job, std::span<const TracedJob* const> others,
                     int64_t nodes) {
  const int64_t now = job.submit;
  Occupancy occupancy(now, nodes);
  for (const TracedJob* other : others) {
    if (other->start() <= now)
      occupancy.Take(other->nodes, now, std::max(other->start() + other->limit, now + 1));
  }
  size_t planned = 0;
  double further_node_seconds = 0;
  for (const TracedJob* other : others) {
    if (other->start() <= now || other->nodes > nodes) continue;
    if (++planned > kMaxPlannedJobs) {
      further_node_seconds += static_cast<double>(other->nodes) * static_cast<double>(other->limit);
      continue;
    }
    const int64_t start = occupancy.FirstStart(other->nodes, SecondsOf(*other));
    occupancy.Take(other->nodes, start, start + SecondsOf(*other));
  }
  return occupancy.FirstStart(job.nodes, SecondsOf(job)) +
         static_cast<int64_t>(further_node_seconds / static_cast<double>(nodes));
}

}  // namespace slurmlens::backtest
