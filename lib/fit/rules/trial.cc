#include "fit/rules/trial.h"

namespace slurmlens::fit {

using Kind = Rejection::Kind;

Trial::Trial(Search& search, const Attempt& attempt, const NodeSet& choice)
    : search_(search),
      context_(search.context_),
      inventory_(context_.inventory),
      attempt_(attempt),
      submission_(*attempt.submission),
      choice_(choice),
      calendar_{inventory_,       context_.plan->promises(), context_.now,
                submission_.rank, submission_.reservation,   &context_.disclosure.reservations},
      nodes_(&search.NodeSearchFor(attempt, search.request_.oversubscribe)),
      hardware_(
          search.hardware_[{nodes_, &submission_.partition(), submission_.reservation, &choice}]),
      allowed_(hardware_.allowed) {
  if (hardware_.placement || hardware_.rejection) return;
  NodeSet& allowed = hardware_.allowed;
  allowed = inventory_.NodesOf(submission_.partition()) & search.not_excluded_ & choice;
  if (attempt.kind != nullptr) allowed &= attempt.kind->nodes;
  const ReservedNodes* reserved = submission_.reservation;
  if (reserved != nullptr && !reserved->reservation->allows_other_nodes) allowed &= reserved->nodes;
}

Scope Trial::ScopeOf(const NodeSet& nodes) const {
  return {nodes, search_.request_.required_nodes, search_.constraint_.counted};
}

Rejection Trial::Rejected(Kind kind, bool permanent) const {
  return {.kind = kind,
          .permanent = permanent,
          .charge = submission_.charge,
          .gpus = attempt_.kind,
          .reservation =
              submission_.reservation != nullptr ? submission_.reservation->reservation : nullptr};
}

// Those on which the job is given the least come first.
std::vector<const NodeGroup*> Trial::CapableGroups() const {
  std::vector<const NodeGroup*> groups;
  for (const NodeGroup& group : nodes_->Capable(allowed_).groups) groups.push_back(&group);
  std::ranges::sort(groups, {}, [](const NodeGroup* group) {
    return std::tie(group->need.gpus, group->need.cpus, group->need.memory);
  });
  return groups;
}

// For a rejection that was made for another account or QOS.
Rejection Trial::Charged(Rejection rejection) const {
  rejection.charge = submission_.charge;
  return rejection;
}

Trial::Result Trial::RejectByHardware() {
  if (!hardware_.placement && !hardware_.rejection) {
    hardware_.capable = nodes_->Capable(allowed_).all & allowed_;
    if (hardware_.capable.HasAtLeast(shape().min_nodes()))
      hardware_.placement = Place(shape(), CapableGroups(), ScopeOf(allowed_));
    if (hardware_.placement) {
      hardware_.demand =
          DemandOf(inventory_, submission_.partition(), shape(), *hardware_.placement);
    } else {
      hardware_.rejection = DescribeHardware();
    }
  }
  return hardware_.rejection ? Result(Charged(*hardware_.rejection)) : std::nullopt;
}

Rejection Trial::DescribeHardware() const {
  const NodeSet& own = inventory_.NodesOf(submission_.partition());
  if (attempt_.kind != nullptr && !own.Overlaps(attempt_.kind->nodes))
    return Rejected(Kind::kNoSuchGpu, true);
  if (!own.empty() &&
      !(attempt_.kind != nullptr ? own & attempt_.kind->nodes : own).Overlaps(choice_))
    return Rejected(Kind::kNoSuchFeatures, true);
  Rejection rejection = Rejected(Kind::kHardware, true);
  for (const NodeId id : search_.request_.required_nodes) {
    if (rejection.required_node == nullptr && !hardware_.capable.Has(id))
      rejection.required_node = inventory_.nodes[id].node;
  }
  rejection.needed = shape().min_nodes();
  rejection.available = hardware_.capable.size();
  rejection.is_spread = !shape().is_fixed();
  rejection.need = shape().Asked(shape().least());
  std::vector<bool> seen(inventory_.hardware_count);
  allowed_.ForEach([&](NodeId id) {
    if (seen[inventory_.hardware[id]]) return;
    seen[inventory_.hardware[id]] = true;
    rejection.most = Larger(rejection.most, shape().Whole(inventory_.nodes[id]));
  });
  return rejection;
}

std::vector<Rejection> Trial::RejectByLimitsOn(const Placement& placement) const {
  if (limits_.empty()) return {};
  return RejectByLimitsOn(DemandOf(inventory_, submission_.partition(), shape(), placement));
}

std::vector<Rejection> Trial::RejectByLimitsOn(Demand demand) const {
  if (additions_.memory > 0) demand.given.memory = additions_.memory * demand.given.nodes;
  demand.seconds = seconds_;
  demand.is_submitted = context_.job != nullptr;
  std::vector<Rejection> rejections =
      RejectByLimits(context_.policy, context_.use.get(), submission_.charge, limits_, demand);
  for (Rejection& rejection : rejections) rejection.gpus = attempt_.kind;
  return rejections;
}

void Trial::SetLimitsAndTime() {
  limits_ = LimitsOn(inventory_, submission_.charge);
  seconds_ = attempt_.seconds;
  if (seconds_ > 0) return;
  const TimeLimits times = TimeLimitsOf(submission_.charge, limits_, hardware_.demand.given);
  seconds_ = times.by_default;
  // Slurm's default can exceed a limit, and then the job would wait for ever.
  if (seconds_ > times.longest && times.longest > 0) seconds_ = additions_.seconds = times.longest;
}

Trial::Result Trial::RejectWithoutReservation() const {
  const Qos* qos = submission_.charge.qos;
  const bool needed = submission_.partition().rules->requires_reservation ||
                      (qos != nullptr && qos->requires_reservation);
  if (!needed || submission_.reservation != nullptr) return std::nullopt;
  return Rejected(Kind::kNeedsReservation, true);
}

Trial::Result Trial::RejectByPartitionState() const {
  const std::string& state = submission_.partition().partition->state;
  if (state.empty() || state == "UP") return std::nullopt;
  return Rejected(Kind::kPartitionState);
}

Trial::Result Trial::RejectBeforeReservation() const {
  if (submission_.reservation == nullptr || submission_.reservation->start <= context_.now)
    return std::nullopt;
  Rejection rejection = Rejected(Kind::kReservationNotBegun);
  rejection.lifts_at = submission_.reservation->start;
  return rejection;
}

Verdict Trial::Judge() {
  Verdict verdict{.nodes = shape().min_nodes()};
  std::vector<Rejection>& rejections = verdict.rejections;
  const auto rejects = [&](const Result& result) {
    if (result) rejections.push_back(*result);
    return result.has_value();
  };
  if (rejects(RejectWithoutReservation()) || rejects(RejectByHardware())) return verdict;
  verdict.nodes = hardware_.placement->nodes.size();
  SetLimitsAndTime();
  rejections = RejectByLimitsOn(hardware_.demand);
  if (std::ranges::any_of(rejections, &Rejection::permanent)) {
    std::erase_if(rejections, [](const Rejection& one) { return !one.permanent; });
    return verdict;
  }
  if (rejects(RejectByPartitionState()) || rejects(RejectBeforeReservation())) return verdict;

  for (const auto& [known, rejection] : hardware_.without_room) {
    if (known == turn() && rejects(Charged(rejection))) return verdict;
  }
  Candidates candidates{{}, inventory_.NoNodes(), inventory_.NoNodes(), inventory_.NoNodes()};
  std::optional<std::pair<How, Placement>> placed = PlaceNow(candidates);
  if (!placed) {
    rejects(hardware_.without_room.emplace_back(turn(), RejectWithoutRoom(candidates)).second);
    return verdict;
  }
  auto& [how, placement] = *placed;
  KeepOffGpuNodes(candidates, placement);
  KeepToCountedNodes(candidates, placement);
  rejections = RejectByLimitsNow(candidates.usable, placement);
  // Other nodes, when they come free, would do.
  for (Rejection& rejection : rejections) rejection.permanent = false;
  if (rejections.empty())
    verdict.offer = OfferOn(HowOn(how, placement), placement.nodes, candidates.usable);
  return verdict;
}

std::optional<Offer> Trial::Estimate(const Verdict& verdict, int64_t before) {
  int64_t from = context_.now;
  for (const Rejection& rejection : verdict.rejections) {
    if (rejection.kind == Kind::kLimit || rejection.kind == Kind::kReservationNotBegun)
      from = std::max(from, rejection.lifts_at);
  }
  before = std::min(before, context_.now + 10 * kYear);
  if (submission_.reservation != nullptr) before = std::min(before, submission_.reservation->end);
  if (from >= before || RejectByHardware() || RejectByPartitionState()) return std::nullopt;
  SetLimitsAndTime();
  if (Contains(hardware_.estimated_from, std::pair(turn(), from))) return std::nullopt;
  hardware_.estimated_from.emplace_back(turn(), from);
  // The jobs ahead that have no place in the plan are taken to fill the partition.
  const int64_t delay =
      submission_.reservation == nullptr
          ? context_.waiting->SecondsOfWork(submission_.rank, context_.plan->depth())
          : 0;
  if (from + delay >= before) return std::nullopt;
  const uint64_t count = hardware_.placement->nodes.size();
  const NodeSet nodes = hardware_.capable & inventory_.up;
  const std::span<const int64_t> room_at =
      nodes_->RoomAt(nodes, EvenShare(shape(), count), preemptor());
  Start start = FirstStart(calendar_, ScopeOf(nodes), room_at, count, from,
                           std::min(seconds_, kYear), before - delay);
  start.time += delay;
  if (start.time >= before) return std::nullopt;
  NodeSet chosen = inventory_.NoNodes();
  for (const NodeId node : start.nodes) chosen.Add(node);
  const bool in_grace = verdict.rejections.back().kind == Kind::kGraceTime;
  Offer offer = OfferOn(in_grace                             ? How::kPreemption
                        : submission_.reservation != nullptr ? How::kReservation
                                                             : How::kIdle,
                        std::move(start.nodes), chosen);
  offer.start = start.time;
  return offer;
}

Offer Trial::OfferOn(How how, std::vector<NodeId> nodes, const NodeSet& matching) const {
  Offer offer{attempt_, how,      std::move(nodes),        matching.size(),
              {},       seconds_, shape().memory().kind(), additions_};
  if (attempt_.kind == nullptr) return offer;
  if (context_.policy.scheduling().miscounts_part_cores) {
    const Share share = EvenShare(shape(), offer.nodes.size());
    for (const NodeId id : offer.nodes) {
      const NodeState& node = inventory_.nodes[id];
      if (shape().IsMiscounted(share, node))
        offer.additions.memory = std::max(offer.additions.memory, shape().Need(share, node).memory);
    }
  }
  offer.gpu_model = attempt_.kind->model;
  if (attempt_.kind->is_any()) {
    std::vector<std::string_view> models;
    for (const GpuKind& kind : inventory_.kinds) {
      if (!kind.is_any() && kind.gres == attempt_.kind->gres && kind.nodes.Overlaps(matching) &&
          !Contains(models, kind.model))
        models.push_back(kind.model);
    }
    if (models.size() == 1) offer.gpu_model = models[0];
  }
  return offer;
}

}  // namespace slurmlens::fit
