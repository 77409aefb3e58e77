#pragma once

// One attempt, taken through the rules in Slurm's order. Each rule is one function that returns a
// rejection. trial.cc has those that need no idle node, and trial_now.cc the rest.

#include "fit/search/search.h"

namespace slurmlens::fit {

class Trial {
 public:
  // `choice` is one of the constraint's.
  Trial(Search& search, const Attempt& attempt, const NodeSet& choice);

  Verdict Judge();
  std::optional<Offer> Estimate(const Verdict& verdict, int64_t before);
  std::pair<NodeSet, const NodeSearch*> OpenNodes() const;

 private:
  using Result = std::optional<Rejection>;

  // The nodes that have room in some way, and those of them that nothing else keeps.
  struct Candidates {
    std::vector<const NodeGroup*> groups;
    NodeSet with_room;
    NodeSet unreserved;
    NodeSet usable;
  };

  Result RejectByHardware();  // It completes hardware_, which the later rules need.
  Result RejectWithoutReservation() const;
  Result RejectByPartitionState() const;
  Result RejectBeforeReservation() const;
  // These say why `candidates` gave no placement.
  Result RejectByReservations(const Candidates& candidates) const;
  Result RejectByWaitingJobs(const Candidates& candidates) const;
  Result RejectByGraceTime(Candidates candidates);
  Rejection RejectByResources(const Candidates& candidates) const;

  std::optional<std::pair<How, Placement>> PlaceNow(Candidates& candidates);
  void Add(const NodeGroups& groups, const NodeSet& nodes, bool preempts, Candidates& candidates);
  std::optional<Placement> PlaceIn(const Candidates& candidates, const NodeSet& nodes) const;
  Rejection RejectWithoutRoom(const Candidates& candidates);
  Rejection DescribeHardware() const;
  Rejection Charged(Rejection rejection) const;
  void SetLimitsAndTime();
  std::vector<Rejection> RejectByLimitsOn(const Placement& placement) const;
  std::vector<Rejection> RejectByLimitsOn(Demand demand) const;
  std::vector<Rejection> RejectByLimitsNow(const NodeSet& usable, Placement& placement);
  void KeepToCountedNodes(const Candidates& candidates, Placement& placement);
  std::vector<const NodeGroup*> CapableGroups() const;
  bool IsBeyondBackfill() const;
  int64_t PromisedAt(NodeId node, bool preempts) const;
  int64_t SecondsBefore(int64_t time) const;
  std::optional<int64_t> LongestTime(const NodeSet& nodes,
                                     const std::function<int64_t(NodeId)>& free_until) const;
  bool SharesTooFewRows(const Placement& placement) const;
  How HowOn(How how, const Placement& placement) const;
  void KeepOffGpuNodes(Candidates& candidates, Placement& placement);
  Offer OfferOn(How how, std::vector<NodeId> nodes, const NodeSet& matching) const;
  Rejection Rejected(Rejection::Kind kind, bool permanent = false) const;
  const Shape& shape() const { return nodes_->shape(); }
  const Preemptor& preemptor() const { return search_.PreemptorOf(submission_.rank); }
  Hardware::Turn turn() const { return {submission_.rank.qos, submission_.rank.Key(), seconds_}; }
  Scope ScopeOf(const NodeSet& nodes) const;

  Search& search_;
  const FitContext& context_;
  const Inventory& inventory_;
  const Attempt& attempt_;
  const Submission& submission_;
  const NodeSet& choice_;
  const Calendar calendar_;
  NodeSearch* nodes_;
  Hardware& hardware_;
  const NodeSet& allowed_;
  std::vector<AppliedLimit> limits_;
  int64_t seconds_ = 0;
  Additions additions_;
};

}  // namespace slurmlens::fit
