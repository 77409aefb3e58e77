#include "fit/placement/node_cache.h"

namespace slurmlens::fit {

NodeCache::NodeCache(const FitContext& context, const Request& request,
                     const Constraint& constraint)
    : context_(context),
      request_(request),
      constraint_(constraint),
      gres_(context.inventory, request.other_gres, request.tmp),
      not_excluded_(context.inventory.all) {
  for (const NodeId node : request.excluded_nodes) not_excluded_.Remove(node);
}

NodeSearch& NodeCache::SearchFor(const Attempt& attempt, bool oversubscribe, int64_t seconds) {
  const Submission& submission = *attempt.submission;
  const Inventory& inventory = context_.inventory;
  const Shape shape(attempt.size, attempt.kind, submission.partition(), inventory);
  Sharing sharing = Sharing::In(submission.partition(), oversubscribe);
  sharing.user = submission.charge.user;
  sharing.owns_nodes |= request_.owns_nodes;
  if (context_.policy.scheduling().has_mcs_labels) sharing.account = submission.charge.account;
  if (submission.reservation != nullptr && !submission.reservation->parts.empty())
    sharing.reservation = submission.reservation;
  if (inventory.has_partial_reservations) {
    const int64_t end = context_.now + seconds + kSecondsToStart;
    sharing.reservations_met =
        std::ranges::lower_bound(inventory.reservations, end, {}, &ReservedNodes::start) -
        inventory.reservations.begin();
  }
  const auto known = std::find_if(searches_.rbegin(), searches_.rend(), [&](const NodeSearch& one) {
    return one.sharing() == sharing && one.shape() == shape;
  });
  return known != searches_.rend()
             ? *known
             : searches_.emplace_back(inventory, shape, sharing, context_.now);
}

NodeSet NodeCache::AllowedNodes(const Attempt& attempt, const NodeSet& choice) const {
  const Submission& submission = *attempt.submission;
  NodeSet allowed = context_.inventory.NodesOf(submission.partition()) & not_excluded_ & choice;
  if (attempt.kind != nullptr) allowed &= attempt.kind->nodes;
  const ReservedNodes* reserved = submission.reservation;
  if (reserved != nullptr && !reserved->reservation->allows_other_nodes) allowed &= reserved->nodes;
  return allowed;
}

const Hardware& NodeCache::HardwareFor(const Attempt& attempt, const NodeSet& choice) {
  const PartitionPolicy& partition = attempt.submission->partition();
  NodeSearch& search = SearchFor(attempt, request_.oversubscribe, 0);
  Hardware& hardware = hardware_[{&search, &partition, attempt.submission->reservation, &choice}];
  if (hardware.shape != nullptr) return hardware;
  const Network& network = context_.inventory.NetworkOf(partition);
  hardware = {.shape = &search.shape(),
              .choice = &choice,
              .required = request_.required_nodes,
              .counted = constraint_.counted,
              .network = network.restricts() ? &network : nullptr,
              .segment = request_.segment,
              .allowed = AllowedNodes(attempt, choice)};
  hardware.measured = &search.Capable(hardware.allowed);
  hardware.capable = hardware.LargeEnough() & gres_.when_empty;
  for (const NodeGroup& group : hardware.measured->groups) hardware.groups.push_back(&group);
  std::ranges::sort(hardware.groups, {}, [](const NodeGroup* group) {
    return std::tie(group->need.gpus, group->need.cpus, group->need.memory);
  });
  hardware.selection = hardware.Select(hardware.groups, hardware.capable);
  if (hardware.selection)
    hardware.demand =
        DemandOf(context_.inventory, partition, request_, search.shape(), *hardware.selection);
  return hardware;
}

const Backlog& NodeCache::BacklogOf(const Rank& rank) {
  const auto [known, is_new] = backlogs_.try_emplace({rank.qos, rank.Key()});
  if (is_new)
    known->second = context_.waiting != nullptr ? context_.waiting->BacklogOf(rank)
                                                : Backlog{.nodes = context_.inventory.NoNodes()};
  return known->second;
}

const NodeSet& NodeCache::AwaitedBefore(const Rank& rank) {
  const auto [known, is_new] = awaited_.try_emplace({rank.qos, rank.Key()});
  if (is_new) known->second = context_.plan->AwaitedAtLimits(rank) | BacklogOf(rank).nodes;
  return known->second;
}

const Preemptor& NodeCache::PreemptorOf(const Rank& rank) {
  const Preemptor*& known = preemptor_of_[{rank.qos, rank.Key()}];
  if (known == nullptr) {
    Preemptor preemptor(context_.inventory, rank, context_.now);
    const auto same = std::ranges::find(preemptors_, preemptor);
    known = same != preemptors_.end() ? &*same : &preemptors_.emplace_back(std::move(preemptor));
  }
  return *known;
}

}  // namespace slurmlens::fit
