#include "fit/search/idle_gpus.h"

#include <absl/container/flat_hash_set.h>

#include "fit/search/advice.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kMaxRequestsTried = 32;  // For one partition and model.

// One job for each different request, the smallest and shortest first.
std::vector<const Job*> DifferentRequests(const usage::Queue& queue, std::string_view partition) {
  // A table keeps each of these once, so equal places are equal values.
  absl::flat_hash_set<std::tuple<const void*, const void*, const void*, uint32_t>> seen;
  std::vector<const Job*> jobs;
  for (const Job* job : queue.by_partition[partition]) {
    if (job->gpus == 0 || job->reason_class != ReasonClass::kEligible || !IsAdvisable(*job))
      continue;
    if (seen.emplace(&*job->resources, &*job->options, job->extras->reservation.data(),
                     job->time_limit_seconds.value_or(0))
            .second)
      jobs.push_back(job);
  }
  std::ranges::stable_sort(jobs, {}, [](const Job* job) {
    return std::pair(job->gpus, job->time_limit_seconds.value_or(UINT32_MAX));
  });
  return jobs;
}

bool HasRoom(usage::DataView data, int64_t now, const Job& job, const PartitionPolicy& partition,
             const GpuKind& kind) {
  const Inventory& inventory = Inventory::Of(data);
  FitContext context(
      data, now, /*has_all_jobs=*/true, {.user = std::string(job.user)},
      {.own_use = true, .reservations = std::vector(inventory.reservations.size(), true)});
  context.job = &job;
  const Request request = RequestOf(inventory, job);
  const auto constraint =
      ReadConstraint(request.constraint, inventory.all,
                     [&](std::string_view feature) { return inventory.NodesWith(feature); });
  if (!constraint.ok()) return false;
  const Submission submission{.charge = ChargeOf(context.policy, job, partition),
                              .rank = context.policy.RankOf(job, partition)};
  const Verdict verdict = Search(context, request, *constraint)
                              .Judge({request.size, request.seconds, &submission, &kind});
  if (verdict.offer)
    return verdict.offer->how == How::kIdle || verdict.offer->how == How::kBackfill;
  // It has room, and the scheduler stops before it comes to the job.
  return verdict.rejections[0].rule == &kQueueDepthRule;
}

bool AnyHasRoom(usage::DataView data, int64_t now, std::span<const Job* const> jobs,
                const IdleGpuFit& idle) {
  const Inventory& inventory = Inventory::Of(data);
  const PartitionPolicy* partition = inventory.policy.FindPartition(idle.partition);
  size_t tried = 0;
  for (const Job* job : jobs) {
    const GpuKind* asked = KindOf(inventory, *job);
    // A reservation's GPUs are not idle.
    if (partition == nullptr || asked == nullptr || !job->extras->reservation.empty()) continue;
    for (const GpuKind& kind : inventory.kinds) {
      if (kind.model != idle.model || (asked->is_any() ? asked->gres != kind.gres : asked != &kind))
        continue;
      if (HasRoom(data, now, *job, *partition, kind)) return true;
      if (++tried == kMaxRequestsTried) return false;
    }
  }
  return false;
}

}  // namespace

std::vector<IdleGpuFit> FitWaitingJobs(usage::DataView data, int64_t now) {
  std::vector<IdleGpuFit> fits;
  for (const usage::PartitionUsage& usage : data.cluster()->partitions()) {
    const std::string_view name = usage.partition.name;
    const std::vector<const Job*> jobs = usage.gpus[usage::State::kIdle] > 0
                                             ? DifferentRequests(*data.queue(), name)
                                             : std::vector<const Job*>();
    for (const usage::ModelCounts& entry : usage.models) {
      IdleGpuFit& idle = fits.emplace_back(IdleGpuFit{name, entry.model});
      idle.fits =
          entry.gpus[usage::State::kIdle] > 0 && !jobs.empty() && AnyHasRoom(data, now, jobs, idle);
    }
  }
  return fits;
}

}  // namespace slurmlens::fit
