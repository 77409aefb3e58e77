#include "fit/placement/start_finder.h"

namespace slurmlens::fit {

StartFinder::StartFinder(NodeCache& cache, const Attempt& attempt, const Hardware& hardware,
                         int64_t seconds)
    : cache_(cache),
      context_(cache.context()),
      inventory_(context_.inventory),
      attempt_(attempt),
      submission_(*attempt.submission),
      hardware_(hardware),
      seconds_(seconds),
      nodes_(cache.SearchFor(attempt, cache.request().oversubscribe, seconds)),
      calendar_{inventory_,       context_.plan->promises(), context_.now,
                submission_.rank, submission_.reservation,   &context_.disclosure.reservations},
      backfill_limit_(FindBackfillLimit()) {}

std::string_view StartFinder::FindBackfillLimit() const {
  const BackfillConfig& backfill = context_.policy.scheduling().backfill;
  if (!backfill.enabled) return "SchedulerType";
  if (backfill.depth && cache_.BacklogOf(submission_.rank).tries >= *backfill.depth)
    return "bf_max_job_test";
  if (context_.plan->IsFullBefore(submission_.rank)) return "bf_node_space_size";
  if (context_.waiting == nullptr) return {};
  return context_.waiting->caps().CapReached(submission_.rank,
                                             {submission_.charge.user, submission_.charge.account});
}

// The longest time limit with which a job that is submitted now ends before `time`.
int64_t StartFinder::SecondsBefore(int64_t time) const {
  return time >= kNoEnd ? kNoEnd
                        : std::max<int64_t>(time - context_.now - kSecondsToStart, 0) / 60 * 60;
}

int64_t StartFinder::PromisedAt(NodeId node, bool preempts) const {
  // Slurm calls it PLANNED, and it is not known for whom.
  if (inventory_.planned.Has(node) &&
      std::ranges::none_of(context_.plan->promises().by_node[node], &Promise::firm)) {
    const bool may_be_ahead = context_.waiting == nullptr || context_.waiting->jobs().empty() ||
                              cache_.BacklogOf(submission_.rank).nodes.Has(node);
    if (may_be_ahead) return context_.now;
  }
  // A preemption brings the start of the job that has the promise forward.
  const int64_t time = calendar_.NextPromise(node, /*firm_only=*/!preempts);
  return preempts && time < kNoEnd ? context_.now : time;
}

void StartFinder::DropReserved(NodeSet& nodes, int64_t seconds) const {
  nodes.ForEachAlsoIn(inventory_.with_reservations, [&](NodeId node) {
    if (SecondsBefore(calendar_.NextReservation(node).first) < seconds) nodes.Remove(node);
  });
}

// Beyond backfill only the main scheduler can start the job, and that leaves alone every partition
// in which a job ahead waits.
const NodeSet* StartFinder::FindAwaited() const {
  return backfill_limit_.empty() ? nullptr : &cache_.AwaitedBefore(submission_.rank);
}

void StartFinder::DropPromised(NodeSet& nodes, int64_t seconds, bool preempts) const {
  if (const NodeSet* awaited = FindAwaited()) nodes -= *awaited;
  nodes.ForEachAlsoIn(context_.plan->promises().nodes, [&](NodeId node) {
    if (SecondsBefore(PromisedAt(node, preempts)) < seconds) nodes.Remove(node);
  });
}

void StartFinder::Add(const NodeGroups& groups, const NodeSet& among, bool preempts,
                      Candidates& candidates) const {
  for (const NodeGroup& group : groups.groups) {
    if (!Contains(candidates.groups, &group)) candidates.groups.push_back(&group);
  }
  if (!groups.all.Overlaps(among)) return;
  NodeSet nodes = groups.all & among;
  if (preempts) candidates.by_preemption |= nodes - candidates.with_room;
  candidates.with_room |= nodes;
  candidates.with_gres |= nodes &= cache_.gres().now;
  DropReserved(nodes, std::min(seconds_, kYear));
  candidates.unreserved |= nodes;
  DropPromised(nodes, std::min(seconds_, kYear), preempts);
  candidates.usable |= nodes;
}

std::optional<StartNow> StartFinder::StartIn(How how, const Candidates& candidates) const {
  std::optional<NodeSelection> selection = hardware_.Select(candidates.groups, candidates.usable);
  if (!selection) return std::nullopt;
  return StartNow{how == How::kIdle ? WayOfIdle(*selection) : how, *std::move(selection)};
}

How StartFinder::WayOfIdle(const NodeSelection& selection) const {
  if (submission_.reservation != nullptr) return How::kReservation;
  for (const NodeId node : selection.nodes) {
    const std::vector<Promise>& promises = context_.plan->promises().by_node[node];
    if (!promises.empty() && promises[0].firm && SecondsBefore(promises[0].start) >= seconds_)
      return How::kBackfill;
  }
  return How::kIdle;
}

// A job on several nodes needs the same row on all, and Slurm does not show which job has which.
bool StartFinder::SharesTooFewRows(const NodeSelection& selection) const {
  std::vector<const Job*> jobs;
  for (const NodeId node : selection.nodes) {
    for (const NodeJob& other : inventory_.nodes[node].jobs) {
      if (inventory_.PartitionOf(other) == &submission_.partition() && !Contains(jobs, other.job))
        jobs.push_back(other.job);
      if (jobs.size() >= submission_.partition().rules->jobs_per_cpu)
        return selection.nodes.size() > 1;
    }
  }
  return false;
}

std::optional<StartNow> StartFinder::BySharing(const NodeSet& ready, Candidates& candidates) const {
  if (submission_.partition().rules->jobs_per_cpu <= 1 || hardware_.shape->exclusive())
    return std::nullopt;
  NodeSearch& sharing = cache_.SearchFor(attempt_, /*oversubscribe=*/true, seconds_);
  Candidates more = candidates;
  Add(sharing.Oversubscribed(ready), ready, false, more);
  // A job that asks to share cannot join one that did not.
  if (&sharing != &nodes_)
    more.usable &= sharing.Oversubscribed(ready).all | sharing.Idle(ready).all;
  std::optional<StartNow> start = StartIn(How::kOversubscription, more);
  if (!start || SharesTooFewRows(start->selection)) return std::nullopt;
  start->must_oversubscribe = &sharing != &nodes_;
  candidates = std::move(more);
  return start;
}

std::optional<StartNow> StartFinder::ByPreempting(const NodeSet& ready,
                                                  Candidates& candidates) const {
  if (!context_.policy.MayPreempt(submission_.rank)) return std::nullopt;
  const Preemptor& preemptor = cache_.PreemptorOf(submission_.rank);
  Add(nodes_.Preempting(ready, preemptor, /*with_grace=*/false), ready, true, candidates);
  std::optional<StartNow> start = StartIn(How::kPreemption, candidates);
  if (!start) return std::nullopt;
  // What a preemption frees goes to the first waiting job that can use it.
  for (const NodeId node : start->selection.nodes) {
    const std::optional<NodeResources> freed = free_resources().Preempting(node, preemptor, false);
    if (freed && context_.plan->IsWanted(node, *freed, submission_.rank)) return std::nullopt;
  }
  return start;
}

// Then more room would neither start the job nor change why it waits.
bool StartFinder::LacksOnlyItsTurn(const NodeSet& ready, const Candidates& candidates) const {
  const NodeSet* awaited = FindAwaited();
  return awaited != nullptr && awaited->Includes(ready) &&
         hardware_.Select(candidates.groups, candidates.unreserved);
}

StartFinder::Result StartFinder::Find() const {
  const NodeSet none = inventory_.NoNodes();
  Result result{{{}, none, none, none, none, none}};
  auto& [candidates, start] = result;
  const NodeSet ready = hardware_.capable & inventory_.ready;
  Add(nodes_.Idle(ready), ready, false, candidates);
  start = StartIn(How::kIdle, candidates);
  if (!start && hardware_.capable.Overlaps(inventory_.booting)) {
    const NodeSet booting = hardware_.capable & inventory_.booting;
    Add(nodes_.Idle(booting), booting, false, candidates);
    start = StartIn(How::kBoot, candidates);
  }
  if (start || context_.waiting == nullptr || LacksOnlyItsTurn(ready, candidates)) return result;
  start = BySharing(ready, candidates);
  if (!start) start = ByPreempting(ready, candidates);
  return result;
}

Candidates StartFinder::WithGraceTimes(Candidates candidates) const {
  const NodeSet ready = hardware_.capable & inventory_.ready;
  Add(nodes_.Preempting(ready, cache_.PreemptorOf(submission_.rank), /*with_grace=*/true), ready,
      true, candidates);
  return candidates;
}

NodeSet StartFinder::OpenNodes() const {
  NodeSet nodes = hardware_.allowed & inventory_.ready & cache_.gres().now;
  if (attempt_.kind != nullptr) nodes &= inventory_.with_free_gpus;
  if (hardware_.shape->exclusive()) nodes &= inventory_.unused;
  DropReserved(nodes, 1);
  DropPromised(nodes, 1, /*preempts=*/false);
  return nodes;
}

std::optional<int64_t> StartFinder::LongestTime(
    const NodeSet& nodes, const std::function<int64_t(NodeId)>& free_until) const {
  std::vector<int64_t> seconds;
  nodes.ForEach([&](NodeId node) { seconds.push_back(SecondsBefore(free_until(node))); });
  const size_t count = hardware_.selection->nodes.size();
  if (seconds.size() < count) return std::nullopt;
  const auto last = seconds.begin() + static_cast<ptrdiff_t>(count - 1);
  std::nth_element(seconds.begin(), last, seconds.end(), std::greater());
  return *last > 0 && *last < seconds_ ? std::optional(*last) : std::nullopt;
}

}  // namespace slurmlens::fit
