#include "fit/search/unchecked.h"

#include "fit/placement/sockets.h"

namespace slurmlens::fit {
namespace {

using terms::Unjudged;
using terms::When;

constexpr size_t kMaxPhrases = 64;
constexpr const char* kSocketsUnknown =
    "which sockets have the idle cores, which Slurm does not show";

std::string TopologyUnknown(const PartitionPolicy& partition) {
  return fmt::format("the topology of partition {}, which could not be read", partition.name());
}

std::string LayoutUnknown(std::string_view layout) {
  return fmt::format("how Slurm places a job with {}", layout);
}

// What an answer depends on.
struct Circumstances {
  bool Meet(When when) const {
    switch (when) {
      case When::kAlways:
        return true;
      case When::kSeveralNodes:
        return has_several_nodes;
      case When::kSharedGpus:
        return std::ranges::any_of(request.other_gres, &CountedItem::is_shared);
      case When::kLicenses:
        return !request.licenses.empty();
      case When::kConstraint:
        return !request.constraint.empty();
      case When::kJobsWait:
        return meets_waiting_jobs;
      case When::kBoot:
        return boots;
      case When::kPartitionClosed:
        return has_closed_partition;
    }
    return true;
  }

  const Request& request;
  bool terms::Effects::*effect;  // The one that would change the answer.
  bool is_submitted = false;     // And stays as it is.
  bool has_several_nodes = false;
  bool meets_waiting_jobs = false;
  bool boots = false;
  bool has_closed_partition = false;
};

void AddThatBear(std::span<const Unjudged> all, const Circumstances& circumstances,
                 Unchecked& unchecked) {
  for (const Unjudged& one : all) {
    if (!(one.effects.*circumstances.effect) || !circumstances.Meet(one.when) ||
        (one.effects.at_submission && circumstances.is_submitted))
      continue;
    unchecked.Add(one.phrase);
    unchecked.may_loosen |= one.effects.loosens;
    unchecked.may_be_refused |= one.effects.at_submission;
  }
}

void AddOfPlace(const FitContext& context, const Charge& charge, const Circumstances& circumstances,
                Unchecked& unchecked) {
  AddThatBear(charge.partition->rules->unjudged, circumstances, unchecked);
  for (const Qos* qos : {charge.qos, charge.partition->qos}) {
    if (qos != nullptr) AddThatBear(qos->unjudged, circumstances, unchecked);
  }
  for (const ReservedNodes& reserved : context.inventory.reservations) {
    if (!reserved.reservation->unjudged.empty() && context.Shows(&reserved) &&
        (reserved.nodes.empty() ||
         reserved.nodes.Overlaps(context.inventory.NodesOf(*charge.partition))))
      AddThatBear(reserved.reservation->unjudged, circumstances, unchecked);
  }
}

// Each of these may hold a job, and each may let one start that seems to wait.
void AddUnread(const FitContext& context, const Request& request, Unchecked& unchecked) {
  const bool has_user = !context.submitter.user.empty();
  const bool enforces_limits = context.policy.scheduling().enforces_limits;
  const auto add = [&](bool holds, const char* phrase) {
    if (holds) unchecked.Add(phrase);
  };
  add(context.policy.config() == nullptr,
      "the controller's settings and limits, which have not been read");
  add(!has_user, "a user's access, limits and priority, as no user was named");
  add(enforces_limits &&
          !KnowsLimits(context.data, !has_user || context.submitter.associations != nullptr),
      "the limits of QOS and associations, which could not all be read");
  add(context.waiting == nullptr,
      "waiting jobs, preemption and the use of limits, as the queue is not fully known");
  add(context.data.reservations() == nullptr, "reservations, which could not be read");
  add(context.policy.config() != nullptr && context.data.partitions() == nullptr,
      "the partitions' settings, which could not be read");
  add(!request.licenses.empty() && context.data.licenses() == nullptr,
      "licences, which could not be read");
}

void AddOfLimits(const FitContext& context, const Request& request, const Charge& charge,
                 Unchecked& unchecked) {
  if (!context.policy.scheduling().enforces_limits) return;
  if (!context.submitter.user.empty() && context.waiting != nullptr && context.use == nullptr)
    unchecked.Add("what this user's jobs use of their limits, which is private");
  const Tres others{.nodes = 1, .other_gres = request.other_gres, .licenses = request.licenses};
  for (const AppliedLimit& limit : LimitsOn(context.inventory, charge)) {
    const Measure measure = limit.rule().measure;
    const bool is_spent = measure == Measure::kSpentMinutes || measure == Measure::kSpentTime;
    if (is_spent && !SpentOf(context.policy, limit))
      unchecked.Add(fmt::format("what has been used of a {} limit, which could not be read",
                                limit.rule().name));
    if (limit.rule().pool != Pool::kJob && context.use != nullptr &&
        others.Count(limit.resource()) > 0U && context.use->Find(limit) == nullptr)
      unchecked.Add(fmt::format("what is in use of a {} limit on {}", limit.rule().name,
                                limit.resource().name));
  }
}

// Slurm was seen to hold even a job that has no more than those.
bool HasAllCoresButFewerGpus(const Inventory& inventory, const ReservedNodes* reserved) {
  if (reserved == nullptr || !reserved->parts.empty() ||
      reserved->reservation->gpus.value_or(0) == 0)
    return false;
  uint64_t gpus = 0;
  reserved->nodes.ForEach([&](NodeId id) { gpus += inventory.nodes[id].total.gpus; });
  return reserved->reservation->gpus < gpus;
}

void AddOfNodes(const FitContext& context, const Request& request, const Offer& offer,
                Unchecked& unchecked) {
  const PartitionPolicy& partition = offer.attempt.submission->partition();
  const Network& network = context.inventory.NetworkOf(partition);
  const Size& size = offer.attempt.size;
  const bool has_several = offer.nodes.size() > 1;
  if (offer.guesses_sockets) unchecked.Add(kSocketsUnknown);
  const Shape shape(size, offer.attempt.kind, partition, context.inventory);
  const SchedulingConfig& site = context.policy.scheduling();
  const NodeAllocation each = EvenAllocation(shape, offer.nodes.size());
  const NodeState& node = context.inventory.nodes[offer.nodes[0]];
  if (const std::string_view layout = shape.UnjudgedLayout(each, node, site); !layout.empty())
    unchecked.Add(LayoutUnknown(layout));
  if (site.miscounts_part_cores && offer.additions.memory == 0 &&
      shape.IsMiscounted(each.tasks, size.cpus_per_task, node))
    unchecked.Add(LayoutUnknown("tasks that have parts of cores"));
  if (size.has_gpus() &&
      HasAllCoresButFewerGpus(context.inventory, offer.attempt.submission->reservation))
    unchecked.Add("the GPUs of a reservation that has all cores of its nodes, but not all GPUs");
  if (offer.how == How::kPreemption && has_several && shape.gpus() > 0)
    unchecked.Add("whom Slurm preempts for a total of GPUs on several nodes");
  if (!network.is_known && has_several) unchecked.Add(TopologyUnknown(partition));
  if (network.restricts() && network.part_of[offer.nodes[0]] == Network::kNoPart)
    unchecked.Add("whether Slurm uses a node that the topology leaves out");
  if (network.has_blocks() && has_several && !size.has_exact_nodes())
    unchecked.Add("the size of block that Slurm takes for a job without a fixed number of nodes");
  if (request.segment > 0 && !network.has_blocks())
    unchecked.Add(fmt::format("--segment, as partition {} has no blocks", partition.name()));
}

bool MayBeLiftedByNoReserve(const Rejection& rejection) {
  const auto* broken = rejection.As<BrokenLimit>();
  return rejection.charge.qos != nullptr && !rejection.charge.qos->reserves_nodes &&
         (broken != nullptr
              ? broken->longest_seconds && broken->limit.rule().name != "MaxTime"
              : rejection.rule == &kWaitingJobsRule || rejection.rule == &kReservedRule);
}

}  // namespace

void Unchecked::Add(std::string phrase) {
  if (phrases.size() < kMaxPhrases && !Contains(phrases, phrase))
    phrases.push_back(std::move(phrase));
}

void Unchecked::Add(const Unchecked& other) {
  for (const std::string& phrase : other.phrases) Add(phrase);
  may_loosen |= other.may_loosen;
  may_be_refused |= other.may_be_refused;
}

bool KnowsLimits(usage::DataView data, bool knows_associations) {
  return data.qos() != nullptr && data.qos()->skipped.count == 0 && knows_associations &&
         data.associations() != nullptr && data.associations()->has_limits;
}

Unchecked UncheckedOfOffer(const FitContext& context, const Request& request, const Offer& offer) {
  const Charge& charge = offer.attempt.submission->charge;
  const Circumstances circumstances{
      .request = request,
      .effect = &terms::Effects::holds,
      .has_several_nodes = offer.nodes.size() > 1,
      .meets_waiting_jobs = context.waiting == nullptr || context.inventory.has_pending_jobs,
      .boots = offer.how == How::kBoot};
  Unchecked unchecked;
  AddThatBear(context.policy.scheduling().unjudged, circumstances, unchecked);
  AddThatBear(request.unjudged, circumstances, unchecked);
  AddOfPlace(context, charge, circumstances, unchecked);
  AddUnread(context, request, unchecked);
  AddOfLimits(context, request, charge, unchecked);
  AddOfNodes(context, request, offer, unchecked);
  return unchecked;
}

Unchecked UncheckedOfRefusal(const Search& search, const Request& request,
                             std::span<const Submission> submissions,
                             std::span<const Rejection> rejections) {
  const FitContext& context = search.context();
  const Inventory& inventory = context.inventory;
  const Size& size = request.size;
  const bool is_permanent = rejections[0].permanent;
  const auto is_by = [&](std::string_view name) {
    return std::ranges::any_of(rejections,
                               [&](const Rejection& one) { return one.rule->name == name; });
  };
  Circumstances circumstances{
      .request = request,
      .effect = is_permanent ? &terms::Effects::loosens : &terms::Effects::frees,
      .is_submitted = context.job != nullptr,
      .has_several_nodes = std::max({size.nodes, size.max_nodes, size.tasks, size.total_gpus}) > 1,
      .meets_waiting_jobs = is_by("Priority")};
  Unchecked unchecked;
  AddThatBear(context.policy.scheduling().unjudged, circumstances, unchecked);
  AddThatBear(request.unjudged, circumstances, unchecked);
  for (const Submission& submission : submissions)
    AddOfPlace(context, submission.charge, circumstances, unchecked);
  for (const Rejection& rejection : rejections) {
    const PartitionPolicy* partition = rejection.charge.partition;
    if (partition == nullptr) continue;
    circumstances.has_closed_partition = partition->partition->state != "UP";
    AddThatBear(partition->rules->unjudged, circumstances, unchecked);
    if (is_permanent && !rejection.unjudged_layout.empty()) {
      unchecked.Add(LayoutUnknown(rejection.unjudged_layout));
      unchecked.may_loosen = true;
    }
    if (rejection.rule != &kResourcesRule && rejection.rule != &kRequiredNodeRule) continue;
    const Shape shape(size, rejection.gpus, *partition, inventory);
    if (!rejection.permanent && shape.binds_gpus() &&
        (NodesWithUnknownSockets(inventory, shape) & inventory.with_free_gpus &
         rejection.gpus->nodes)
            .Overlaps(inventory.NodesOf(*partition)))
      unchecked.Add(kSocketsUnknown);
  }
  const auto add_loosening = [&](bool holds, const char* phrase) {
    if (holds) unchecked.Add(phrase);
    unchecked.may_loosen |= holds;
  };
  const HiddenNodes* hidden = context.data.hidden_nodes();
  add_loosening(context.policy.scheduling().hides_cloud_nodes &&
                    (hidden == nullptr || hidden->undescribed > 0),
                "powered-down cloud nodes, which Slurm hides without PrivateData=cloud");
  add_loosening(search.has_skipped_choices(),
                "some choices of the constraint, which has very many");
  add_loosening(
      context.policy.preemption().by != PreemptionConfig::By::kNothing &&
          std::ranges::any_of(rejections, MayBeLiftedByNoReserve),
      "whether backfill starts it anyway, as it takes a NoReserve job to need one minute");
  if (!is_permanent) AddUnread(context, request, unchecked);
  return unchecked;
}

std::vector<std::string> UncheckedOfSite(usage::DataView data) {
  const Inventory& inventory = Inventory::Of(data);
  std::vector<std::string> phrases;
  const auto add = [&](std::span<const Unjudged> all) {
    for (const Unjudged& one : all) phrases.push_back(one.phrase);
  };
  add(inventory.policy.scheduling().unjudged);
  for (const PartitionPolicy& partition : inventory.policy.partitions()) {
    add(partition.rules->unjudged);
    if (!inventory.NetworkOf(partition).is_known) phrases.push_back(TopologyUnknown(partition));
  }
  if (const QosTable* table = data.qos()) {
    for (const auto& [name, qos] : table->by_name) add(qos.unjudged);
  }
  for (const ReservedNodes& reserved : inventory.reservations) add(reserved.reservation->unjudged);
  std::ranges::sort(phrases);
  return phrases;
}

}  // namespace slurmlens::fit
