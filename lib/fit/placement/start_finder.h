#pragma once

// Looks for the nodes on which one attempt starts now: idle ones first, then those that must boot,
// those whose CPUs it may share, and those on which it may preempt.

#include "fit/placement/node_cache.h"

namespace slurmlens::fit {

// Each set is within the one before it.
struct Candidates {
  std::vector<const NodeGroup*> groups;
  NodeSet with_room;      // For its CPUs, memory and GPUs, in some way.
  NodeSet with_gres;      // Its other GRES are free too.
  NodeSet unreserved;     // No reservation begins before it ends.
  NodeSet usable;         // No waiting job comes first.
  NodeSet by_preemption;  // Apart from the others: those that have room only so.
};

struct StartNow {
  How how = How::kIdle;
  NodeSelection selection;
  bool must_oversubscribe = false;
};

class StartFinder {
 public:
  // `seconds` is the job's time limit. The arguments must outlive it.
  StartFinder(NodeCache& cache, const Attempt& attempt, const Hardware& hardware, int64_t seconds);

  struct Result {
    Candidates candidates;  // As far as it had to look.
    std::optional<StartNow> start;
  };
  Result Find() const;

  // `candidates`, and the nodes that it would have once preempted jobs have had their grace time.
  Candidates WithGraceTimes(Candidates candidates) const;
  // The nodes that take the job now, whatever they have free.
  NodeSet OpenNodes() const;

  // Why no backfill pass reaches the job: the name of a setting. Empty if one does.
  std::string_view backfill_limit() const { return backfill_limit_; }
  // When the node is due to go to a job that comes first.
  int64_t PromisedAt(NodeId node, bool preempts) const;
  // The longest time limit below the job's with which enough of `nodes` would do.
  std::optional<int64_t> LongestTime(const NodeSet& nodes,
                                     const std::function<int64_t(NodeId)>& free_until) const;

  const Calendar& calendar() const { return calendar_; }
  const FreeResourceFinder& free_resources() const { return nodes_.finder(); }
  NodeSearch& node_search() const { return nodes_; }

 private:
  std::string_view FindBackfillLimit() const;
  const NodeSet* FindAwaited() const;  // Null if waiting jobs do not close whole partitions to it.
  int64_t SecondsBefore(int64_t time) const;
  void DropReserved(NodeSet& nodes, int64_t seconds) const;
  void DropPromised(NodeSet& nodes, int64_t seconds, bool preempts) const;
  void Add(const NodeGroups& groups, const NodeSet& among, bool preempts,
           Candidates& candidates) const;
  std::optional<StartNow> StartIn(How how, const Candidates& candidates) const;
  std::optional<StartNow> BySharing(const NodeSet& ready, Candidates& candidates) const;
  std::optional<StartNow> ByPreempting(const NodeSet& ready, Candidates& candidates) const;
  bool LacksOnlyItsTurn(const NodeSet& ready, const Candidates& candidates) const;
  bool SharesTooFewRows(const NodeSelection& selection) const;
  How WayOfIdle(const NodeSelection& selection) const;

  NodeCache& cache_;
  const FitContext& context_;
  const Inventory& inventory_;
  const Attempt& attempt_;
  const Submission& submission_;
  const Hardware& hardware_;
  const int64_t seconds_;
  NodeSearch& nodes_;
  const Calendar calendar_;
  const std::string_view backfill_limit_;
};

}  // namespace slurmlens::fit
