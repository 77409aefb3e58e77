#include "fit/placement/offer_maker.h"

#include "fit/placement/sockets.h"

namespace slurmlens::fit {

// Returns false, and changes nothing, if those nodes would not do.
bool OfferMaker::KeepTo(const NodeSet& nodes, Draft& draft) const {
  std::optional<NodeSelection> selection = hardware_.Select(draft.candidates.groups, nodes);
  if (!selection) return false;
  draft.selection = *std::move(selection);
  draft.candidates.usable = nodes;
  return true;
}

void OfferMaker::KeepOffGpuNodes(Draft& draft) const {
  const NodeSet& usable = draft.candidates.usable;
  if (attempt_.kind != nullptr || context_.job != nullptr ||
      !usable.Overlaps(inventory_.with_gpus) || !KeepTo(usable - inventory_.with_gpus, draft) ||
      hardware_.required.size() >= draft.selection.nodes.size())
    return;
  (hardware_.allowed & inventory_.with_gpus).ForEach([&](NodeId node) {
    draft.additions.excluded_nodes.push_back(node);
  });
}

// A limit on nodes counts each once, so a job may be within it only on nodes that already count.
// Slurm need not choose those, so the job names them.
void OfferMaker::KeepToCountedNodes(Draft& draft) const {
  for (const AppliedLimit& limit : terms_.limits()) {
    const Use* use = context_.use != nullptr && limit.resource().kind == Resource::Kind::kNodes &&
                             limit.rule().measure == Measure::kAmount
                         ? context_.use->Find(limit)
                         : nullptr;
    if (use == nullptr || use->used + draft.selection.nodes.size() <= limit.value) continue;
    KeepTo(draft.candidates.usable & use->nodes, draft);
    draft.additions.node_list = true;
  }
}

// Returns whether the job starts however the nodes' used cores lie.
bool OfferMaker::KeepToKnownSockets(Draft& draft) const {
  if (!shape_.binds_gpus() && !shape_.counts_sockets()) return true;
  NodeSet unknown = NodesWithUnknownSockets(inventory_, shape_) & draft.candidates.usable;
  const NodeAllocation each = EvenAllocation(shape_, draft.selection.nodes.size());
  unknown.ForEachAlsoIn(unknown, [&](NodeId node) {
    if (FitsAnyLayout(shape_, each, inventory_.nodes[node])) unknown.Remove(node);
  });
  const auto is_unknown = [&](NodeId node) { return unknown.Has(node); };
  return std::ranges::none_of(draft.selection.nodes, is_unknown) ||
         KeepTo(draft.candidates.usable - unknown, draft);
}

// Without a default memory, Slurm would wait for all of a node's.
void OfferMaker::NameMemory(Draft& draft) const {
  if (!shape_.defaults_to_all_memory()) return;
  uint64_t least = UINT64_MAX;
  bool is_needed = false;
  for (const NodeId id : draft.selection.nodes) {
    const NodeState& node = inventory_.nodes[id];
    std::optional<NodeResources> freed;
    if (draft.candidates.by_preemption.Has(id))
      freed = finder_.free_resources().Preempting(id, cache_.PreemptorOf(attempt_.submission->rank),
                                                  false);
    const uint64_t memory = freed.value_or(shape_.Free(node)).memory;
    least = std::min(least, memory);
    is_needed |= memory < node.total.memory;
  }
  if (const auto& max = shape_.memory().settings().max) {
    const uint64_t most =
        max->bytes / kMiB * (max->per_cpu ? shape_.Asked(shape_.least()).cpus : 1);
    is_needed |= least > most;
    least = std::min(least, most);
  }
  if (is_needed) draft.additions.memory = least;
}

Demand OfferMaker::DemandOn(const NodeSelection& selection, uint64_t named_memory) const {
  Demand demand =
      DemandOf(inventory_, attempt_.submission->partition(), cache_.request(), shape_, selection);
  if (named_memory > 0) {
    demand.given.memory = named_memory * demand.given.nodes;
  } else if (shape_.defaults_to_all_memory()) {
    for (const NodeId id : selection.nodes)
      demand.given.memory += inventory_.nodes[id].total.memory;
  }
  return demand;
}

// Slurm chooses the nodes first, and does not choose again if the job would then break a limit. So
// where some nodes would give the job too much, it must name the others.
void OfferMaker::KeepWithinLimits(Draft& draft) const {
  const bool counts_amounts = std::ranges::any_of(terms_.limits(), [](const AppliedLimit& limit) {
    return limit.resource().kind != Resource::Kind::kTime &&
           limit.resource().kind != Resource::Kind::kJobs && limit.rule().name != "MaxMemPerNode";
  });
  if (!counts_amounts) return;
  const Size& size = attempt_.size;
  if (shape_.max_nodes() > shape_.min_nodes() &&
      (size.gpus > 0 || size.memory > 0 || size.all_memory || shape_.exclusive()))
    draft.additions.nodes = draft.selection.nodes.size();
  if (!shape_.is_fixed() || hardware_.groups.size() <= 1) return;
  const auto breaks_one = [&](const std::optional<NodeSelection>& selection) {
    return !selection || !terms_.BrokenBy(DemandOn(*selection, draft.additions.memory)).empty();
  };
  const NodeSet& usable = draft.candidates.usable;
  if (!breaks_one(draft.selection) &&
      !breaks_one(hardware_.Select({hardware_.groups.rbegin(), hardware_.groups.rend()}, usable)))
    return;
  if (auto lightest = hardware_.Select(hardware_.groups, usable))
    draft.selection = *std::move(lightest);
  draft.additions.node_list = true;
}

// With only the tasks on each node, Slurm finds no more nodes than that. From 23.02 it may also
// find none where the CPUs reach beyond the socket of a GPU.
bool OfferMaker::MustNameNodes(const Offer& offer) const {
  const Size& size = attempt_.size;
  if (size.nodes > 0 || size.tasks > 0 || size.tasks_per_node == 0 || context_.job != nullptr)
    return false;
  const NodeState& node = inventory_.nodes[offer.nodes[0]];
  return (size.total_gpus > 0 && offer.nodes.size() > size.tasks_per_node) ||
         (context_.policy.scheduling().binds_tasks_to_gpus && node.node->gpu_sockets > 0 &&
          !FitsAnyLayout(shape_, shape_.least(), node));
}

// Slurm holds the top of a range against the partition's MaxNodes.
bool OfferMaker::MayAskForTooManyNodes() const {
  const Size& size = attempt_.size;
  uint64_t most = size.max_nodes;
  if (context_.policy.scheduling().implies_max_nodes) {
    if (size.nodes == 0)
      most = std::max(
          {size.tasks, size.tasks_per_node, shape_.tasks(), uint64_t{shape_.least().tasks}});
    if (context_.job != nullptr) most = context_.job->options->tasks;
  }
  return std::ranges::any_of(terms_.limits(), [&](const AppliedLimit& limit) {
    return limit.rule().name == "MaxNodes" && limit.value < most;
  });
}

void OfferMaker::AvoidFaultsOfSlurm(Offer& offer) const {
  const SchedulingConfig& site = context_.policy.scheduling();
  const Size& size = attempt_.size;
  if (site.loses_total_of_gpus && size.total_gpus > 0 && size.gpus == 0 &&
      shape_.max_nodes() == 1 && size.gpus_per_task == 0 && context_.job == nullptr &&
      shape_.has_amounts_by_gpu())
    offer.additions.gpus_per_node = size.total_gpus;
  if (MustNameNodes(offer)) offer.additions.nodes = offer.nodes.size();
  if (!site.miscounts_part_cores || cache_.request().keeps_way_of_memory) return;
  const NodeAllocation each = EvenAllocation(shape_, offer.nodes.size());
  // The size of a submitted job has only its CPUs on each node.
  const JobOptions* job = context_.job != nullptr ? &*context_.job->options : nullptr;
  const uint64_t tasks = job != nullptr ? DivideUp(job->tasks, offer.nodes.size()) : each.tasks;
  const uint64_t cpus_per_task = job != nullptr ? job->cpus_per_task : size.cpus_per_task;
  for (const NodeId id : offer.nodes) {
    const NodeState& node = inventory_.nodes[id];
    if (shape_.IsMiscounted(tasks, cpus_per_task, node))
      offer.additions.memory = std::max(offer.additions.memory, shape_.Need(each, node).memory);
  }
}

Offer OfferMaker::OfferOn(How how, std::vector<NodeId> nodes, const NodeSet& matching,
                          Additions additions) const {
  if (terms_.must_name_time()) additions.seconds = terms_.seconds();
  Offer offer{attempt_,
              how,
              std::move(nodes),
              matching.size(),
              {},
              terms_.seconds(),
              shape_.memory().kind(),
              std::move(additions)};
  if (MayAskForTooManyNodes()) offer.additions.nodes = offer.nodes.size();
  if (attempt_.kind == nullptr) return offer;
  AvoidFaultsOfSlurm(offer);
  offer.gpu_model = attempt_.kind->model;
  if (!attempt_.kind->is_any()) return offer;
  std::vector<std::string_view> models;
  for (const GpuKind& kind : inventory_.kinds) {
    if (!kind.is_any() && kind.gres == attempt_.kind->gres && kind.nodes.Overlaps(matching) &&
        !Contains(models, kind.model))
      models.push_back(kind.model);
  }
  if (models.size() == 1) offer.gpu_model = models[0];
  return offer;
}

// A job that fills its sockets may break a limit by that, unless it names its tasks. One that is
// submitted no longer can.
void OfferMaker::NameTasks(Draft& draft, Demand& demand) const {
  if (!shape_.fills_sockets()) return;
  Demand filled = demand;
  uint64_t cpus = 0;
  for (const NodeId id : draft.selection.nodes) cpus += inventory_.nodes[id].total.cpus;
  const uint64_t times = DivideUp(cpus, std::max<uint64_t>(demand.given.cpus, 1));
  filled.given.cpus = cpus;
  if (shape_.has_memory_by_cpu()) filled.given.memory *= times;
  filled.given.billing = BillingOf(context_.policy, attempt_.submission->partition(), filled.given);
  if (terms_.BrokenBy(filled).size() == terms_.BrokenBy(demand).size()) return;
  if (context_.job != nullptr) demand = std::move(filled);
  draft.additions.nodes = draft.additions.tasks = draft.selection.nodes.size();
}

OfferAndDemand OfferMaker::ForNow(Candidates candidates, StartNow start) const {
  Draft draft{std::move(candidates),
              std::move(start.selection),
              {.oversubscribe = start.must_oversubscribe}};
  KeepOffGpuNodes(draft);
  const NodeSet matching = draft.candidates.usable;
  KeepToCountedNodes(draft);
  const bool is_certain = KeepToKnownSockets(draft);
  NameMemory(draft);
  KeepWithinLimits(draft);
  Demand demand =
      terms_.limits().empty() ? Demand() : DemandOn(draft.selection, draft.additions.memory);
  if (!terms_.limits().empty()) NameTasks(draft, demand);
  OfferAndDemand made{
      OfferOn(start.how, std::move(draft.selection.nodes), matching, std::move(draft.additions)),
      std::move(demand)};
  made.demand.nodes = made.offer.nodes;
  made.offer.guesses_sockets = !is_certain;
  return made;
}

Offer OfferMaker::ForLater(How how, Start start) const {
  NodeSet chosen = inventory_.NoNodes();
  for (const NodeId node : start.nodes) chosen.Add(node);
  Offer offer = OfferOn(how, std::move(start.nodes), chosen, {});
  offer.start = start.time;
  return offer;
}

}  // namespace slurmlens::fit
