#include "fit/rules/trial.h"

namespace slurmlens::fit {
namespace {

using Kind = Rejection::Kind;

// A job takes a moment to submit, and the backfill scheduler runs only now and then.
constexpr int64_t kSecondsToStart = 45;

}  // namespace

// The longest time limit with which a job that is submitted now ends before `time`.
int64_t Trial::SecondsBefore(int64_t time) const {
  return time >= kNoEnd ? kNoEnd
                        : std::max<int64_t>(time - context_.now - kSecondsToStart, 0) / 60 * 60;
}

// Then only the main scheduler can start the job, and that leaves alone every partition in which a
// job ahead waits.
bool Trial::IsBeyondBackfill() const {
  const BackfillConfig& backfill = context_.policy.scheduling().backfill;
  return !backfill.enabled ||
         (backfill.depth && search_.BacklogOf(submission_.rank).tries >= *backfill.depth);
}

int64_t Trial::PromisedAt(NodeId node, bool preempts) const {
  // Slurm calls it PLANNED, and it is not known for whom.
  if (inventory_.planned.Has(node) &&
      std::ranges::none_of(context_.plan->promises().by_node[node], &Promise::firm)) {
    const bool may_be_ahead = context_.waiting == nullptr || context_.waiting->jobs().empty() ||
                              search_.BacklogOf(submission_.rank).nodes.Has(node);
    if (may_be_ahead) return context_.now;
  }
  // A preemption brings the start of the job that has the promise forward.
  const int64_t time = calendar_.NextPromise(node, /*firm_only=*/!preempts);
  return preempts && time < kNoEnd ? context_.now : time;
}

void Trial::Add(const NodeGroups& groups, const NodeSet& among, bool preempts,
                Candidates& candidates) {
  for (const NodeGroup& group : groups.groups) {
    if (!Contains(candidates.groups, &group)) candidates.groups.push_back(&group);
  }
  if (!groups.all.Overlaps(among)) return;
  NodeSet nodes = groups.all & among;
  candidates.with_room |= nodes;
  const int64_t seconds = std::min(seconds_, kYear);
  nodes.ForEachAlsoIn(inventory_.with_reservations, [&](NodeId node) {
    if (SecondsBefore(calendar_.NextReservation(node).first) < seconds) nodes.Remove(node);
  });
  candidates.unreserved |= nodes;
  if (!nodes.empty() && IsBeyondBackfill() && submission_.reservation == nullptr)
    nodes -= search_.BacklogOf(submission_.rank).nodes;
  nodes.ForEachAlsoIn(context_.plan->promises().nodes, [&](NodeId node) {
    if (SecondsBefore(PromisedAt(node, preempts)) < seconds) nodes.Remove(node);
  });
  candidates.usable |= nodes;
}

std::optional<Placement> Trial::PlaceIn(const Candidates& candidates, const NodeSet& nodes) const {
  return Place(shape(), candidates.groups, ScopeOf(nodes));
}

// A job on several nodes needs the same row on all, and Slurm does not show which job has which.
bool Trial::SharesTooFewRows(const Placement& placement) const {
  std::vector<const Job*> jobs;
  for (const NodeId node : placement.nodes) {
    for (const Holder& holder : inventory_.nodes[node].holders) {
      if (inventory_.PartitionOf(holder) == &submission_.partition() && !Contains(jobs, holder.job))
        jobs.push_back(holder.job);
      if (jobs.size() >= submission_.partition().rules->jobs_per_cpu)
        return placement.nodes.size() > 1;
    }
  }
  return false;
}

// Adds each way to have nodes in turn, until they are enough.
std::optional<std::pair<How, Placement>> Trial::PlaceNow(Candidates& candidates) {
  const NodeSet& capable = hardware_.capable;
  const NodeSet ready = capable & inventory_.ready;
  Add(nodes_->Idle(ready), ready, false, candidates);
  if (auto placement = PlaceIn(candidates, candidates.usable))
    return std::pair(How::kIdle, *std::move(placement));
  if (capable.Overlaps(inventory_.booting)) {
    const NodeSet booting = capable & inventory_.booting;
    Add(nodes_->Idle(booting), booting, false, candidates);
    if (auto placement = PlaceIn(candidates, candidates.usable))
      return std::pair(How::kBoot, *std::move(placement));
  }
  if (context_.waiting == nullptr) return std::nullopt;
  if (submission_.partition().rules->jobs_per_cpu > 1 && !shape().exclusive()) {
    NodeSearch& sharing = search_.NodeSearchFor(attempt_, /*oversubscribe=*/true);
    Candidates more = candidates;
    Add(sharing.Oversubscribed(ready), ready, false, more);
    // A job that asks to share cannot join one that did not.
    if (&sharing != nodes_)
      more.usable &= sharing.Oversubscribed(ready).all | sharing.Idle(ready).all;
    if (auto placement = PlaceIn(more, more.usable); placement && !SharesTooFewRows(*placement)) {
      additions_.oversubscribe = &sharing != nodes_;
      candidates = std::move(more);
      return std::pair(How::kOversubscription, *std::move(placement));
    }
  }
  if (!context_.policy.MayPreempt(submission_.rank)) return std::nullopt;
  Add(nodes_->Preempting(ready, preemptor(), /*with_grace=*/false), ready, true, candidates);
  std::optional<Placement> placement = PlaceIn(candidates, candidates.usable);
  if (!placement) return std::nullopt;
  // What a preemption frees goes to the first waiting job that can use it.
  for (const NodeId node : placement->nodes) {
    const std::optional<Room> room = nodes_->finder().Preempting(node, preemptor(), false);
    if (room && context_.plan->IsWanted(node, *room, submission_.rank)) return std::nullopt;
  }
  return std::pair(How::kPreemption, *std::move(placement));
}

How Trial::HowOn(How how, const Placement& placement) const {
  if (how != How::kIdle) return how;
  if (submission_.reservation != nullptr) return How::kReservation;
  for (const NodeId node : placement.nodes) {
    const std::vector<Promise>& promises = context_.plan->promises().by_node[node];
    if (!promises.empty() && promises[0].firm && SecondsBefore(promises[0].start) >= seconds_)
      return How::kBackfill;
  }
  return how;
}

void Trial::KeepOffGpuNodes(Candidates& candidates, Placement& placement) {
  if (attempt_.kind != nullptr || context_.job != nullptr ||
      !candidates.usable.Overlaps(inventory_.with_gpus))
    return;
  std::optional<Placement> without = PlaceIn(candidates, candidates.usable - inventory_.with_gpus);
  if (!without) return;
  placement = *std::move(without);
  if (search_.request_.required_nodes.size() < placement.nodes.size())
    (allowed_ & inventory_.with_gpus).ForEach([&](NodeId node) {
      additions_.excluded_nodes.push_back(node);
    });
  candidates.usable -= inventory_.with_gpus;
}

// A limit on nodes counts each once, so a job may be within it only on nodes that already count.
// Slurm need not choose those, so the job names them.
void Trial::KeepToCountedNodes(const Candidates& candidates, Placement& placement) {
  for (const AppliedLimit& limit : limits_) {
    const Use* use = context_.use != nullptr && limit.resource().kind == Resource::Kind::kNodes &&
                             limit.rule().measure == Measure::kAmount
                         ? context_.use->Find(limit)
                         : nullptr;
    if (use == nullptr || use->used + placement.nodes.size() <= limit.value) continue;
    if (auto counted = PlaceIn(candidates, candidates.usable & use->nodes))
      placement = *std::move(counted);
    additions_.node_list = true;
  }
}

// Slurm chooses the nodes first, and does not choose again if the job would then break a limit. So
// where some nodes would give the job too much, it must name the others.
std::vector<Rejection> Trial::RejectByLimitsNow(const NodeSet& usable, Placement& placement) {
  const auto name_memory = [&] {
    uint64_t least = UINT64_MAX;
    bool partly_used = false;
    for (const NodeId id : placement.nodes) {
      const NodeState& node = inventory_.nodes[id];
      const std::optional<Room> preempting =
          nodes_->Idle(inventory_.NoNodes()).all.Has(id)
              ? std::nullopt
              : nodes_->finder().Preempting(id, preemptor(), false);
      const uint64_t memory = preempting.value_or(shape().Free(node)).memory;
      least = std::min(least, memory);
      partly_used |= memory < node.total.memory;
    }
    if (const auto& max = shape().memory().settings().max) {
      const uint64_t cpus = max->per_cpu ? shape().Asked(shape().least()).cpus : 1;
      partly_used |= least > max->bytes / kMiB * cpus;
      least = std::min(least, max->bytes / kMiB * cpus);
    }
    additions_.memory = least;
    return partly_used;
  };
  const bool must_name_memory = shape().defaults_to_all_memory() && name_memory();
  std::vector<Rejection> rejections = RejectByLimitsOn(placement);
  const bool counts_amounts = std::ranges::any_of(limits_, [](const AppliedLimit& limit) {
    return limit.resource().kind != Resource::Kind::kTime &&
           limit.resource().kind != Resource::Kind::kJobs;
  });
  if (counts_amounts && shape().max_nodes() > shape().min_nodes()) {
    const Size& size = attempt_.size;
    if (size.gpus > 0 || size.memory > 0 || size.all_memory || shape().exclusive())
      additions_.nodes = placement.nodes.size();
  }
  std::vector<const NodeGroup*> groups = CapableGroups();
  if (counts_amounts && shape().is_fixed() && groups.size() > 1) {
    const Placement lightest = *Place(shape(), groups, ScopeOf(usable));
    std::ranges::reverse(groups);
    if (!rejections.empty() ||
        !RejectByLimitsOn(*Place(shape(), groups, ScopeOf(usable))).empty()) {
      placement = lightest;
      rejections = RejectByLimitsOn(placement);
      additions_.node_list = true;
    }
  }
  if (!must_name_memory) additions_.memory = 0;
  return rejections;
}

// The longest time limit with which enough of `nodes` would do.
std::optional<int64_t> Trial::LongestTime(const NodeSet& nodes,
                                          const std::function<int64_t(NodeId)>& free_until) const {
  std::vector<int64_t> seconds;
  nodes.ForEach([&](NodeId node) { seconds.push_back(SecondsBefore(free_until(node))); });
  const size_t count = hardware_.placement->nodes.size();
  if (seconds.size() < count) return std::nullopt;
  std::nth_element(seconds.begin(), seconds.begin() + static_cast<ptrdiff_t>(count - 1),
                   seconds.end(), std::greater());
  return seconds[count - 1] > 0 && seconds[count - 1] < seconds_ ? std::optional(seconds[count - 1])
                                                                 : std::nullopt;
}

Rejection Trial::RejectWithoutRoom(const Candidates& candidates) {
  Result rejection = RejectByWaitingJobs(candidates);
  if (!rejection) rejection = RejectByReservations(candidates);
  if (!rejection) rejection = RejectByGraceTime(candidates);
  return rejection ? *rejection : RejectByResources(candidates);
}

Trial::Result Trial::RejectByWaitingJobs(const Candidates& candidates) const {
  if (!PlaceIn(candidates, candidates.unreserved)) return std::nullopt;
  if (IsBeyondBackfill()) {
    Rejection rejection = Rejected(Kind::kQueueDepth);
    rejection.needed = search_.BacklogOf(submission_.rank).tries;
    return rejection;
  }
  Rejection rejection = Rejected(Kind::kWaitingJobs);
  if (context_.disclosure.estimates) {
    const NodeSet& idle = nodes_->Idle(inventory_.NoNodes()).all;
    rejection.seconds = LongestTime(candidates.unreserved, [&](NodeId node) {
      return context_.plan->promises().nodes.Has(node) ? PromisedAt(node, !idle.Has(node)) : kNoEnd;
    });
  }
  return rejection;
}

// No result tells when a reservation begins that the caller may not see.
Trial::Result Trial::RejectByReservations(const Candidates& candidates) const {
  if (!PlaceIn(candidates, candidates.with_room)) return std::nullopt;
  const auto shown = [&](const ReservedNodes* reserved) {
    return reserved != nullptr &&
           context_.disclosure.reservations[reserved - inventory_.reservations.data()];
  };
  Rejection rejection = Rejected(Kind::kReserved);
  NodeSet told = candidates.unreserved;
  int64_t latest = -1;
  (candidates.with_room - candidates.unreserved).ForEach([&](NodeId node) {
    const auto [start, reserved] = calendar_.NextReservation(node);
    if (!shown(reserved)) return;
    told.Add(node);
    if (start > latest)
      std::tie(latest, rejection.other_reservation) = std::pair(start, reserved->reservation);
  });
  // The user's own reservation is tried by itself, and is not what is in the way.
  const Reservation* other = rejection.other_reservation;
  const bool is_own =
      other != nullptr && !other->maintenance && usage::MayUse(context_.submitter, *other);
  if (is_own || !PlaceIn(candidates, told)) return std::nullopt;
  rejection.seconds = LongestTime(told, [&](NodeId node) {
    const auto [start, reserved] = calendar_.NextReservation(node);
    return shown(reserved) ? start : kNoEnd;
  });
  return rejection;
}

Trial::Result Trial::RejectByGraceTime(Candidates candidates) {
  if (context_.waiting == nullptr || !context_.policy.has_grace_times() ||
      !context_.policy.MayPreempt(submission_.rank))
    return std::nullopt;
  const NodeSet ready = allowed_ & inventory_.ready;
  Add(nodes_->Preempting(ready, preemptor(), /*with_grace=*/true), ready, true, candidates);
  if (!PlaceIn(candidates, candidates.usable)) return std::nullopt;
  return Rejected(Kind::kGraceTime);
}

Rejection Trial::RejectByResources(const Candidates& candidates) const {
  Rejection rejection = Rejected(Kind::kResources);
  rejection.needed = hardware_.placement->nodes.size();
  rejection.available = candidates.usable.size();
  rejection.is_spread = !shape().is_fixed();
  rejection.need =
      shape().Need(hardware_.placement->shares[0], inventory_.nodes[hardware_.placement->nodes[0]]);
  rejection.is_default_memory = !attempt_.size.names_memory();
  rejection.is_exclusive = shape().exclusive();
  return rejection;
}

std::pair<NodeSet, const NodeSearch*> Trial::OpenNodes() const {
  NodeSet nodes = allowed_ & inventory_.ready;
  if (attempt_.kind != nullptr) nodes &= inventory_.with_free_gpus;
  if (shape().exclusive()) nodes &= inventory_.unused;
  if (RejectByPartitionState() || RejectBeforeReservation()) nodes = inventory_.NoNodes();
  if (!nodes.empty() && IsBeyondBackfill() && submission_.reservation == nullptr)
    nodes -= search_.BacklogOf(submission_.rank).nodes;
  nodes.ForEachAlsoIn(inventory_.with_reservations, [&](NodeId node) {
    if (SecondsBefore(calendar_.NextReservation(node).first) == 0) nodes.Remove(node);
  });
  nodes.ForEachAlsoIn(context_.plan->promises().nodes, [&](NodeId node) {
    if (SecondsBefore(PromisedAt(node, false)) == 0) nodes.Remove(node);
  });
  return {std::move(nodes), nodes_};
}

}  // namespace slurmlens::fit
