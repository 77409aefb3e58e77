#pragma once

// Judges a job as Slurm would, for one submission and one kind of GPUs at a time.

#include <set>

#include "fit/placement/choices.h"
#include "fit/rules/rule_list.h"

namespace slurmlens::fit {

struct Verdict {
  bool is_permanent() const { return !rejections.empty() && rejections[0].permanent; }

  std::optional<Offer> offer;
  Rejections rejections;     // If any is permanent, all are.
  uint64_t nodes = 1;        // How many it would have on an empty cluster.
  uint64_t named_nodes = 0;  // If it must name that many, although it was not asked for.
};

// Keeps what it has worked out for the next attempt. Not thread-safe.
class Search {
 public:
  // `constraint` is the request's, as read. The arguments must outlive it.
  Search(const FitContext& context, const Request& request, const Constraint& constraint);

  const FitContext& context() const { return cache_.context(); }
  const Constraint& constraint() const { return cache_.constraint(); }

  // Whether some choices of the constraint were not tried.
  bool has_skipped_choices() const { return choices_.has_skipped(); }

  // Once the context is abandoned, it rejects every attempt at once.
  Verdict Judge(const Attempt& asked);
  // Makes one of the attempt's rejections ready to be put in words.
  void Complete(const Attempt& asked, Rejection& rejection);
  // For an attempt that `verdict` rejects: when it could start, if that can be told and is before
  // `before`. Nothing also if an earlier call was about the same nodes, rank and times.
  std::optional<Offer> Estimate(Attempt attempt, const Verdict& verdict, int64_t before);

  // What the job has on an empty cluster.
  const Tres& TresOf(const Attempt& attempt);
  // How many such jobs the nodes that are up, the limits and the array's own would let run at once.
  uint64_t TasksAtOnce(const Attempt& attempt);

  // The nodes that take this job now, whatever their room, and how to measure that.
  std::pair<NodeSet, const NodeSearch*> OpenNodes(const Attempt& attempt);

 private:
  // All that the search for nodes depends on. A user's accounts mostly share one.
  struct QueuePosition {
    auto operator<=>(const QueuePosition&) const = default;

    const Hardware* hardware;
    const Qos* qos;
    Rank::Order order;
    int64_t seconds;
    bool is_backfilled;
  };

  static QueuePosition PositionOf(const Facts& facts, const StartFinder& finder);
  std::span<const NodeSet* const> ChoicesFor(const Attempt& attempt);
  JobTerms TermsOf(const Attempt& attempt, const Hardware& hardware) const;
  std::optional<Verdict> OnMoreNodes(const Attempt& attempt, Verdict verdict);
  std::optional<Verdict> InWholeCores(const Attempt& attempt, const Offer& offer);
  Attempt WithEvenCounts(Attempt attempt) const;
  Verdict JudgeAsAsked(const Attempt& attempt);
  Verdict JudgeOn(const Attempt& attempt, const NodeSet& choice);

  NodeCache cache_;
  Choices choices_;
  const NodeSet* const any_choice_;
  std::vector<AppliedLimit> counted_in_;  // Of a waiting job, as in Demand.
  std::map<QueuePosition, Rejection> without_nodes_;
  std::set<std::pair<QueuePosition, int64_t>> estimated_from_;
};

}  // namespace slurmlens::fit
