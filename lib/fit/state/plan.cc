#include "fit/state/plan.h"

#include <absl/container/flat_hash_set.h>

#include "fit/placement/free_resources.h"
#include "fit/state/other_gres.h"

namespace slurmlens::fit {
namespace {

constexpr uint32_t kUsualDepth = 500;
constexpr uint64_t kMaxPlanVisits = 500'000;

bool HasShownPlace(const Job& job, const BackfillConfig& backfill) {
  return job.phase == Phase::kPending && job.start_time && !job.extras->scheduled_nodes.empty() &&
         (job.reason_class == ReasonClass::kEligible || job.reason_class == ReasonClass::kOther ||
          (job.reason_class == ReasonClass::kLimit && backfill.plans_jobs_at_limits));
}

const ReservedNodes* ReservationOf(const Inventory& inventory, const Job& job) {
  return job.extras->reservation.empty() ? nullptr
                                         : inventory.FindReservation(job.extras->reservation);
}

Sharing SharingOf(const Inventory& inventory, const Job& job, const PartitionPolicy& partition) {
  Sharing sharing = Sharing::In(partition, job.options->oversubscribes);
  sharing.user = job.user;
  sharing.owns_nodes |= job.owns_nodes;
  sharing.reservations_met = inventory.reservations.size();
  return sharing;
}

}  // namespace

Charge ChargeOf(const Policy& policy, const Job& job, const PartitionPolicy& partition) {
  return {&partition, policy.FindQos(job.qos),
          policy.accounts().OfJob(job.user, job.account, partition.name()), job.user, job.account};
}

std::vector<BrokenLimit> BrokenLimits(const Inventory& inventory, const LimitUse* use,
                                      const Job& job, const PartitionPolicy& partition) {
  const Charge charge = ChargeOf(inventory.policy, job, partition);
  const std::vector<AppliedLimit> limits = LimitsOn(inventory, charge);
  Demand demand{.given = Tres::Of(job), .asked = demand.given, .tasks = 0, .is_submitted = true};
  const uint64_t nodes = std::max<uint64_t>(demand.given.nodes, 1);
  demand.largest_allocation = {demand.given.cpus / nodes, demand.given.memory / nodes};
  demand.seconds = job.time_limit_seconds ? *job.time_limit_seconds
                                          : TimeLimitsOf(charge, limits, demand.asked).by_default;
  demand.asked_seconds = demand.seconds;
  return BrokenLimits(inventory.policy, use, charge, limits, demand);
}

std::shared_ptr<const Plan> Plan::Of(usage::DataView data, int64_t now) {
  return data.TableAt<Plan>(now);
}

Plan::Plan(usage::DataView data, int64_t now)
    : inventory_(Inventory::Of(data)), now_(now), promises_(inventory_) {
  promises_.nodes = inventory_.planned;
  if (!data.queue()) return;
  for (const Job& job : data.queue()->index.table().jobs) {
    if (HasShownPlace(job, inventory_.policy.scheduling().backfill)) AddShown(job);
  }
  const std::vector<WaitingJob>& waiting = Waiting::Of(data).jobs();
  const size_t depth = std::min<size_t>(
      waiting.size(), inventory_.policy.scheduling().backfill.depth.value_or(kUsualDepth));
  for (; depth_ < depth && visits_ < kMaxPlanVisits; ++depth_) {
    const Job& job = *waiting[depth_].job;
    for (const std::string_view name : job.partitions) {
      if (const PartitionPolicy* partition = inventory_.policy.FindPartition(name))
        AddUnshown(waiting[depth_], *partition, *LimitUse::Of(data, now));
    }
  }
  FindFullTable(data.queue()->index.table().jobs);
  for (const WaitingJob& one : Waiting::Of(data).first_at_limits()) AddIfWithoutRoom(one);
  for (const Rank& rank : Waiting::Of(data).last_within_depth())
    without_room_.emplace_back(rank, inventory_.NodesOf(*rank.partition));
}

// The table has a row for the present, and one for each time at which a planned job starts or ends.
void Plan::FindFullTable(std::span<const Job> jobs) {
  const BackfillConfig& backfill = inventory_.policy.scheduling().backfill;
  absl::flat_hash_set<int64_t> times = {now_ / backfill.resolution_seconds};
  const auto add = [&](int64_t time) {
    if (time < now_ + backfill.window_seconds) times.insert(time / backfill.resolution_seconds);
  };
  for (const Job& job : backfill.plans_running_jobs ? jobs : jobs.first(0)) {
    if (job.phase == Phase::kRunning && (job.options->exclusive || !job.options->licenses.empty()))
      add(EndOf(job));
  }
  std::ranges::sort(firm_, {}, [](const Promise& promise) { return promise.rank.Key(); });
  for (const Promise& promise : firm_) {
    if (times.size() >= backfill.table_size) {
      full_at_ = promise.rank;
      return;
    }
    add(promise.start);
    add(promise.end);
  }
}

int64_t Plan::SecondsOf(const Job& job, const PartitionPolicy& partition) const {
  return job.time_limit_seconds.value_or(partition.partition->max_time_seconds.value_or(kYear));
}

void Plan::Add(const Job& job, const Rank& rank, const Start& start, bool is_backfilled) {
  const BackfillConfig& backfill = inventory_.policy.scheduling().backfill;
  const bool firm = is_backfilled && start.time <= now_ + backfill.window_seconds &&
                    (rank.qos == nullptr || rank.qos->reserves_nodes);
  const Promise promise{start.time / backfill.resolution_seconds * backfill.resolution_seconds,
                        start.time + SecondsOf(job, *rank.partition), rank, firm};
  for (const NodeId node : start.nodes) promises_.Add(node, promise);
  if (firm) firm_.push_back(promise);
  const auto [first, is_new] = starts_.try_emplace(job.raw_id);
  if (is_new || start.time < first->second.time) first->second = {start.time, rank.partition};
}

std::optional<PlannedStart> Plan::StartOf(const Job& job) const {
  const auto found = starts_.find(job.raw_id);
  // A lookup may show that the job has changed since.
  if (found == starts_.end() || !IsFreeToStart(job) ||
      !Contains(job.partitions, found->second.partition->name()))
    return std::nullopt;
  return found->second;
}

bool Plan::ReachesThresholds(const Job& job) const {
  const BackfillConfig& backfill = inventory_.policy.scheduling().backfill;
  const int64_t waited =
      now_ + usage::kTableStep.count() + kSecondsToStart - job.eligible_time.value_or(0);
  return (backfill.least_seconds_waited == 0 || waited >= backfill.least_seconds_waited) &&
         job.priority.value_or(UINT32_MAX) >= backfill.least_priority;
}

void Plan::AddShown(const Job& job) {
  Start start{std::max<int64_t>(*job.start_time, now_)};
  for (const std::string_view name : job.extras->scheduled_nodes) {
    if (const auto id = inventory_.FindNode(name)) start.nodes.push_back(*id);
  }
  const PartitionPolicy* best = nullptr;
  for (const std::string_view name : job.partitions) {
    const PartitionPolicy* partition = inventory_.policy.FindPartition(name);
    if (partition == nullptr || start.nodes.empty() ||
        !inventory_.NodesOf(*partition).Has(start.nodes[0]))
      continue;
    if (best == nullptr || partition->rules->tier > best->rules->tier) best = partition;
  }
  if (best != nullptr)
    Add(job, inventory_.policy.RankOf(job, *best), start, /*is_backfilled=*/true);
}

Plan::Claim Plan::ClaimOf(const Job& job, const Request& request, const Rank& rank) const {
  const GpuKind* kind = KindOf(inventory_, job);
  NodeSet nodes = inventory_.NodesOf(*rank.partition) &
                  (kind != nullptr ? kind->nodes : inventory_.all) & inventory_.up;
  for (const NodeId node : request.excluded_nodes) nodes.Remove(node);
  const ReservedNodes* reservation = ReservationOf(inventory_, job);
  if (reservation != nullptr && !reservation->reservation->allows_other_nodes)
    nodes &= reservation->nodes;
  const auto constraint = ReadConstraint(request.constraint, nodes, [&](std::string_view feature) {
    return inventory_.NodesWith(feature);
  });
  if (constraint.ok() && constraint->choices.size() == 1) nodes &= constraint->choices[0];
  if (!request.required_nodes.empty() && request.required_nodes.size() >= request.size.nodes) {
    nodes = inventory_.NoNodes();
    for (const NodeId node : request.required_nodes) nodes.Add(node);
  }
  return {rank, Shape(request.size, kind, *rank.partition, inventory_), std::move(nodes)};
}

// Slurm checks the limit only once it has found nodes. Until then the job waits as any other does.
void Plan::AddIfWithoutRoom(const WaitingJob& at_limit) {
  const Job& job = *at_limit.job;
  const Request request = RequestOf(inventory_, job);
  const Claim claim = ClaimOf(job, request, at_limit.rank);
  const Sharing sharing = SharingOf(inventory_, job, *claim.rank.partition);
  const FreeResourceFinder finder(inventory_, claim.shape, sharing, now_);
  uint64_t lacking = claim.shape.min_nodes();
  (claim.nodes & inventory_.ready & (job.gpus > 0 ? inventory_.with_free_gpus : inventory_.all))
      .While([&](NodeId id) {
        const std::optional<NodeResources> free = finder.Idle(id);
        if (free && claim.shape.Holds(*free, claim.shape.least(), inventory_.nodes[id])) --lacking;
        return lacking > 0;
      });
  if (lacking > 0)
    without_room_.emplace_back(claim.rank, request.required_nodes.empty()
                                               ? inventory_.NodesOf(*claim.rank.partition)
                                               : claim.nodes);
}

NodeSet Plan::AwaitedAtLimits(const Rank& rank) const {
  NodeSet all = inventory_.NoNodes();
  for (const auto& [other, nodes] : without_room_) {
    if (other.job_number != rank.job_number && inventory_.policy.ComesBefore(other, rank))
      all |= nodes;
  }
  return all;
}

void Plan::AddUnshown(const WaitingJob& waiting, const PartitionPolicy& partition,
                      const LimitUse& use) {
  const Job& job = *waiting.job;
  const Policy& policy = inventory_.policy;
  const GpuKind* kind = KindOf(inventory_, job);
  if ((job.gpus > 0 && kind == nullptr) || !BrokenLimits(inventory_, &use, job, partition).empty())
    return;
  const Request request = RequestOf(inventory_, job);
  const Rank rank = policy.RankOf(job, partition);
  const GresNodes gres(inventory_, request.other_gres, request.tmp);
  const ReservedNodes* reservation = ReservationOf(inventory_, job);
  const Claim& claim = claims_.emplace_back(ClaimOf(job, request, rank));
  claims_.back().nodes &= gres.when_empty;

  const uint32_t tasks =
      std::min({job.tasks, std::max(policy.scheduling().backfill.array_tasks, 1U),
                job.extras->task_limit > 0 ? job.extras->task_limit : UINT32_MAX});
  const std::optional<NodeId> shown = HasShownPlace(job, policy.scheduling().backfill)
                                          ? inventory_.FindNode(job.extras->scheduled_nodes[0])
                                          : std::nullopt;
  // For an array, Slurm shows the place of only one task, and not always the first.
  if (shown && inventory_.NodesOf(partition).Has(*shown) && tasks == 1) return;
  const Sharing sharing = SharingOf(inventory_, job, partition);
  const FreeResourceFinder finder(inventory_, claim.shape, sharing, now_);
  std::vector<int64_t> free_at(inventory_.nodes.size(), kNoEnd);
  const Preemptor preemptor(inventory_, rank, now_);
  claim.nodes.ForEach([&](NodeId node) {
    // Backfill leaves such a node out, however soon it will be empty.
    if (finder.IsOfOtherUsers(node)) return;
    free_at[node] = std::max(finder.FreeAt(node, claim.shape.least(), preemptor),
                             gres.FreeAt(inventory_, node));
  });
  visits_ += claim.nodes.size();
  const Calendar calendar{
      inventory_, promises_, now_, rank, reservation, nullptr, /*yields_to_itself=*/true};
  const int64_t from = reservation != nullptr ? std::max(now_, reservation->start) : now_;
  for (uint32_t task = 0; task < tasks; ++task) {
    const Start start = FirstStart(calendar, {claim.nodes, request.required_nodes}, free_at,
                                   claim.shape.min_nodes(), from, SecondsOf(job, partition));
    if (start.time >= kNoEnd) return;
    Add(job, rank, start, waiting.is_backfilled && ReachesThresholds(job));
  }
  if (job.tasks > tasks && job.extras->task_limit == 0)
    AddFurtherTasks(claim, calendar, free_at, job.tasks - tasks, SecondsOf(job, partition));
}

// Slurm plans only an array's first tasks. The rest still come first, and fill its nodes evenly.
void Plan::AddFurtherTasks(const Claim& claim, const Calendar& calendar,
                           std::span<const int64_t> free_at, uint64_t tasks, int64_t seconds) {
  uint64_t at_once = 0;
  claim.nodes.ForEach([&](NodeId id) {
    if (free_at[id] < kNoEnd) at_once += claim.shape.TimesOn(inventory_.nodes[id]);
  });
  const uint64_t rounds = at_once == 0 ? 0 : tasks * claim.shape.min_nodes() / at_once;
  if (rounds == 0) return;
  const auto length = static_cast<int64_t>(std::min<uint64_t>(rounds, kYear) * seconds);
  claim.nodes.ForEach([&](NodeId id) {
    const int64_t start = calendar.FirstGap(id, free_at[id], seconds, kNoEnd);
    if (start < kNoEnd)
      promises_.Add(id, {start, start + std::min(length, kNoEnd), claim.rank, /*firm=*/false});
  });
}

bool Plan::IsWanted(NodeId node, const NodeResources& room, const Rank& rank) const {
  return std::ranges::any_of(claims_, [&](const Claim& claim) {
    const NodeState& state = inventory_.nodes[node];
    // The room counts only GPUs of the asking job's kind.
    const NodeResources most{room.cpus, room.memory, std::max(room.gpus, state.free.gpus)};
    return claim.nodes.Has(node) && claim.rank.job_number != rank.job_number &&
           inventory_.policy.ComesBefore(claim.rank, rank) &&
           claim.shape.Holds(most, claim.shape.least(), state);
  });
}

}  // namespace slurmlens::fit
