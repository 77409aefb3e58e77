#pragma once

// What one request has worked out about nodes. Its attempts differ in partition, account, QOS and
// size, and most share their results.

#include <deque>
#include <map>

#include <absl/container/node_hash_map.h>

#include "fit/job/attempt.h"
#include "fit/placement/node_search.h"
#include "fit/state/other_gres.h"

namespace slurmlens::fit {

// What does not depend on a job's account and QOS: its nodes in one partition, reservation and
// choice of the constraint.
struct Hardware {
  // Chooses among `nodes`, which must be of `groups`.
  std::optional<NodeSelection> Select(const std::vector<const NodeGroup*>& among,
                                      const NodeSet& nodes) const {
    return SelectNodes(*shape, among, {nodes, required, counted, network, segment});
  }
  // The same as if any nodes could go together.
  bool WouldDoApart(const std::vector<const NodeGroup*>& among, const NodeSet& nodes) const {
    return SelectNodes(*shape, among, {nodes, required, counted}).has_value();
  }
  // The allowed nodes that would have the CPUs, memory and GPUs if empty.
  NodeSet LargeEnough() const { return measured->all & allowed; }

  const Shape* shape = nullptr;
  const NodeSet* choice = nullptr;
  std::span<const NodeId> required;
  std::span<const CountedNodes> counted;
  const Network* network = nullptr;
  uint32_t segment = 0;

  NodeSet allowed;  // By the partition, the reservation and the request.
  NodeSet capable;  // Those of them that are large enough, and have its other GRES too.
  const NodeGroups* measured = nullptr;
  // Of the large enough ones. Those on which the job is given the least come first.
  std::vector<const NodeGroup*> groups;
  std::optional<NodeSelection> selection;  // On an empty cluster.
  Demand demand;                           // Of that.
};

// Not thread-safe. Each result lasts as long as the cache.
class NodeCache {
 public:
  // Of `request`, it takes all but the size, the time and where it is sent. The arguments must
  // outlive it.
  NodeCache(const FitContext& context, const Request& request, const Constraint& constraint);

  const FitContext& context() const { return context_; }
  const Request& request() const { return request_; }
  const Constraint& constraint() const { return constraint_; }
  const GresNodes& gres() const { return gres_; }

  // For a job that runs for `seconds` from now.
  NodeSearch& SearchFor(const Attempt& attempt, bool oversubscribe, int64_t seconds);
  // `choice` is one of the constraint's.
  const Hardware& HardwareFor(const Attempt& attempt, const NodeSet& choice);
  const Backlog& BacklogOf(const Rank& rank);
  // The nodes that any job before `rank` waits for.
  const NodeSet& AwaitedBefore(const Rank& rank);
  const Preemptor& PreemptorOf(const Rank& rank);

 private:
  using RankKey = std::pair<const Qos*, Rank::Order>;

  NodeSet AllowedNodes(const Attempt& attempt, const NodeSet& choice) const;

  const FitContext& context_;
  const Request& request_;
  const Constraint& constraint_;
  const GresNodes gres_;
  NodeSet not_excluded_;
  std::deque<Preemptor> preemptors_;
  std::deque<NodeSearch> searches_;
  // By the node search, partition, reservation and choice.
  absl::node_hash_map<std::array<const void*, 4>, Hardware> hardware_;
  std::map<RankKey, Backlog> backlogs_;
  std::map<RankKey, NodeSet> awaited_;
  std::map<RankKey, const Preemptor*> preemptor_of_;
};

}  // namespace slurmlens::fit
