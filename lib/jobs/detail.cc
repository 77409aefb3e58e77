#include <absl/container/flat_hash_set.h>

#include "jobs/steps.h"
#include "usage/descriptions/latest_job.h"

namespace slurmlens::jobs {
namespace {

using Kind = collect::LookupKey::Kind;

constexpr size_t kMaxSteps = 10000;
constexpr Duration kPrioritiesLifetime = std::chrono::seconds(30);

// `squeue --steps` names a component's step "17.batch" where `sacct` has "17+0.batch".
void AddRunningSteps(const collect::LookupResult& result, Resolved& resolved) {
  absl::flat_hash_set<uint64_t> ids;
  for (const Job& job : resolved.records) {
    if (IsRemainder(job)) continue;
    ids.insert(OrderOf(job));
    ids.insert(OrderOf({.id = {job.raw_id}}));
  }
  for (const Step& step : result.steps) {
    if (ids.contains(OrderOf({.id = step.job}))) resolved.steps.push_back(&step);
  }
}

// Accounting also has the steps of older jobs with the same id.
void AddAccounted(const collect::LookupResult& result, Resolved& resolved) {
  if (!result.jobs) return;
  const uint32_t number = resolved.records[0].id.number;
  const JobId id = resolved.records.size() == 1 ? resolved.records[0].id : JobId{number};
  const std::vector<Job> accounted = usage::FindLatest(*result.jobs, id, resolved.records);
  CopyWhoCancelled(accounted, resolved);
  absl::flat_hash_set<uint32_t> raw_ids;
  for (const Job& job : accounted) raw_ids.insert(job.raw_id);
  for (const Step& step : result.steps) {
    if (step.job.number == number && raw_ids.contains(step.raw_id)) resolved.steps.push_back(&step);
  }
}

void SortAndCutSteps(Resolved& resolved) {
  const auto order = [](const Step* step) {
    const auto number = ParseNumber<uint32_t>(step->number);
    return std::tuple(OrderOf({.id = step->job}), number, std::string_view(step->number));
  };
  std::ranges::sort(resolved.steps, {}, order);
  if (resolved.steps.size() <= kMaxSteps) return;
  resolved.steps.erase(resolved.steps.begin(), resolved.steps.end() - kMaxSteps);
  resolved.are_steps_cut = true;
  resolved.warnings.push_back({"reply_cut", "only the last 10,000 steps are listed"});
}

bool AddPlacements(const PlacementTable& table, Job& job, Resolved& resolved) {
  const std::vector<Placement> ordered = table.Of(job);
  if (ordered.size() != job.nodes.size()) return false;
  CompactArena& arena = resolved.own_extras;
  arena.Edit(job.extras).placements = arena.Copy(ordered);
  // Where GPUs are not a TRES, only this shows those that an --exclusive job was given.
  uint32_t gpus = 0;
  for (const Placement& placement : job.extras->placements) {
    for (const TypedGpus& typed : placement.gpus) gpus += typed.count;
  }
  job.gpus = std::max(job.gpus, gpus);
  return true;
}

bool Usable(const std::shared_ptr<const collect::LookupResult>& result, std::string_view what,
            Resolved& resolved) {
  resolved.results.push_back(result);
  if (!result->status.ok()) {
    resolved.warnings.push_back({"detail_unknown", fmt::format("{} not known: {}", what,
                                                               MessageOf(LookupFailure(*result)))});
  }
  return result->status.ok();
}

Outcome<> AddEndedSteps(const Context& context, uint32_t number, Tick since, Resolved& resolved) {
  if (const absl::Status allowed = context.CheckAccounted(resolved.records[0]); !allowed.ok()) {
    resolved.warnings.push_back({"detail_unknown", "steps are not shown: " + MessageOf(allowed)});
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto result, LookUp(context, {Kind::kAccounting, number}, since));
  if (Usable(result, "steps are", resolved)) AddAccounted(*result, resolved);
  SortAndCutSteps(resolved);
  return absl::OkStatus();
}

Outcome<> AddPriorities(const Context& context, const JobQuery& query, Resolved& resolved) {
  const Job* job = resolved.FirstPending();
  const auto& config = context.snapshot().layout.config;
  if (job == nullptr || !IsFreeToStart(*job) ||
      (config && !config->scheduling.priority.has_factors))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(LookupResultPtr result,
                   LookUpShared(context, Kind::kPriorities, query.since, kPrioritiesLifetime));
  if (result->priorities.Of(job->raw_id).empty() || result->observed.tick < query.not_before) {
    ASSIGN_OR_RETURN(result, LookUp(context, {Kind::kPriorities},
                                    std::max(query.not_before, query.since - kResultLifetime)));
  }
  // A site may leave `sprio` out.
  if (!absl::IsNotFound(result->status) && Usable(result, "its priority's factors are", resolved))
    resolved.priorities = result;
  return absl::OkStatus();
}

}  // namespace

Outcome<> AddDetail(const Context& context, const JobId& id, const JobQuery& query,
                    Resolved& resolved) {
  if (!context.SeesLookedUp(resolved.records[0])) {
    resolved.warnings.push_back(
        {"detail_unknown", "the cache file has no steps, and Slurm's own may be private"});
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(AddPriorities(context, query, resolved));
  const Tick since = std::max(query.not_before, query.since - kResultLifetime);
  if (std::ranges::none_of(resolved.records, HoldsResources)) {
    const bool ran =
        std::ranges::any_of(resolved.records, [](const Job& job) { return !job.nodes.empty(); });
    return ran || LacksWhoCancelled(resolved) ? AddEndedSteps(context, id.number, since, resolved)
                                              : absl::OkStatus();
  }
  // Of one task or component, only that one is asked for.
  const uint32_t number = resolved.records.size() == 1 ? resolved.records[0].raw_id : id.number;
  const auto steps = LookUp(context, {Kind::kSteps, resolved.records[0].id.number}, since);
  const auto placements = LookUp(context, {Kind::kPlacements, number}, since);
  RETURN_IF_ERROR(steps.status());
  RETURN_IF_ERROR(placements.status());
  if (Usable(*steps, "steps are", resolved)) AddRunningSteps(**steps, resolved);
  SortAndCutSteps(resolved);
  if (!Usable(*placements, "what it holds on each node is", resolved)) return absl::OkStatus();
  if (resolved.own_records.empty())
    resolved.own_records.assign(resolved.records.begin(), resolved.records.end());
  resolved.records = resolved.own_records;
  bool complete = true;
  for (Job& job : resolved.own_records) {
    if (HoldsResources(job) && !AddPlacements((*placements)->placements, job, resolved))
      complete = false;
  }
  if (!complete)
    resolved.warnings.push_back({"detail_unknown",
                                 "what it holds on each node is not known: it has just ended, or "
                                 "its text has line breaks"});
  return absl::OkStatus();
}

}  // namespace slurmlens::jobs
