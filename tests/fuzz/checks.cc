#include "checks.h"

#include "base/mentions.h"
#include "base/utf8.h"
#include "fits.h"
#include "metrics/render.h"
#include "support/builders.h"
#include "usage/descriptions/explanation.h"
#include "usage/descriptions/latest_job.h"
#include "usage/descriptions/output_path.h"
#include "usage/descriptions/roles.h"

namespace slurmlens::fuzz {
namespace {

template <typename T>
std::shared_ptr<const T> Shared(T value) {
  return std::make_shared<const T>(std::move(value));
}

metrics::View OpenView(const Snapshot& snapshot) {
  return {usage::VisibilityOf(snapshot, {.open = true}, /*admin=*/false)};
}

void CheckCluster(Snapshot snapshot) {
  CheckFits(snapshot);
  snapshot.jobs = nullptr;
  const usage::Analysis data = usage::Analyze(snapshot, {});
  uint64_t gpus = 0;
  for (const usage::NodeUsage& usage : data.cluster->nodes()) {
    Require(data.cluster->FindNode(usage.node->name) == &usage);
    for (const NodeGpus& model : usage.node->gpus) gpus += model.total;
  }
  Require(data.cluster->total().gpus.total() == gpus);
}

void CheckDescription(const JobId& id, std::span<const Job> records, const Snapshot& snapshot) {
  const usage::Description description = usage::Describe(id, records);
  const Job& job = description.job;
  // An array may have millions of tasks, and listing even the first is slow.
  if (job.tasks <= 100 && job.resources->node_count <= 100U) usage::RolesOf(description);
  Require(IsFinal(job.phase) || (!job.exit_code && !job.signal && !job.end_time));
  Require(
      IsValidUtf8(usage::OutputPath(job.script->stdout_path, job, description.is_array, snapshot)));
}

void CheckStatistics(const Snapshot& snapshot) {
  const usage::Analysis data = usage::Analyze(snapshot, {});
  const metrics::View view{.visibility = OpenView(snapshot).visibility, .legacy = true};
  Require(IsValidUtf8(metrics::RenderSources(data, view)));
}

}  // namespace

void Require(bool holds) {
  if (!holds) std::abort();
}

void Check(NodeTable nodes) {
  const Snapshot snapshot = test::SnapshotOf(
      Shared(std::move(nodes)), nullptr, {.reservations = SiteWithLimits().layout.reservations});
  CheckCluster(snapshot);
  Require(IsValidUtf8(metrics::RenderCluster(usage::Analyze(snapshot, {}), OpenView(snapshot))));
}

void Check(JobTable jobs) {
  Snapshot snapshot{.jobs = Shared(std::move(jobs))};
  const usage::Analysis data = usage::Analyze(snapshot, {});
  Require(IsValidUtf8(metrics::RenderQueue(data, OpenView(snapshot))));
  for (const Job& job : snapshot.jobs->jobs) {
    const std::span<const Job> records = data.queue->index.Find(job.id);
    Require(!records.empty());
    Require(IsValidUtf8(ReadMentions(usage::Explain(job)).text));
    Require(job.phase != Phase::kPending || job.reason_class != ReasonClass::kHeld ||
            !job.start_time);
    for (const std::string_view version : {"22.05.8", "25.11.7"}) {
      snapshot.commands_version = Shared(slurm::ParseVersion(version).value_or(SlurmVersion{}));
      CheckDescription(job.id, records, snapshot);
    }
  }
  Snapshot site = SiteWithLimits();
  site.jobs = snapshot.jobs;
  CheckFits(site);
  CheckAdvice(site);
}

void Check(slurm::AccountedJobs accounted) {
  const usage::JobIndex index(Shared(std::move(accounted.jobs)));
  for (const Job& job : index.table().jobs) {
    for (const JobId id : {job.id, JobId{job.id.number}, JobId{job.raw_id}}) {
      const std::vector<Job> records = usage::FindLatest(index, id, {});
      if (!records.empty()) CheckDescription(id, records, {});
    }
    // Whichever record is known to be of the latest job, none of another owner's joins it.
    for (const Job& other : usage::FindLatest(index, {job.id.number}, {&job, 1})) {
      Require(HaveOneOwner(job, other));
    }
  }
}

void Check(ControllerConfig config) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.layout.config = Shared(std::move(config));
  CheckCluster(snapshot);
}

void Check(NodeLayout nodes) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.layout.nodes = Shared(std::move(nodes));
  CheckCluster(snapshot);
}

void Check(std::vector<Partition> partitions) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.layout.partitions = Shared(std::move(partitions));
  CheckCluster(snapshot);
}

void Check(std::vector<Reservation> reservations) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.layout.reservations = Shared(std::move(reservations));
  CheckCluster(snapshot);
}

void Check(Associations associations) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.accounting.associations = Shared(std::move(associations));
  CheckCluster(snapshot);
}

void Check(QosTable qos) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.accounting.qos = Shared(std::move(qos));
  CheckFits(snapshot);
  CheckAdvice(snapshot);
}

void Check(PastUses past_uses) {
  Snapshot snapshot = SiteWithLimits();
  snapshot.accounting.past_uses = Shared(std::move(past_uses));
  CheckFits(snapshot);
}

void Check(SchedulerStatistics scheduler) {
  CheckStatistics({.scheduler = Shared(std::move(scheduler))});
}
void Check(FairShares fair_shares) {
  CheckStatistics({.fair_shares = Shared(std::move(fair_shares))});
}
void Check(Licenses licenses) { CheckStatistics({.licenses = Shared(std::move(licenses))}); }

void Check(Topology topology) {
  Snapshot snapshot = SiteWithLimits();
  ControllerConfig config = *snapshot.layout.config;
  config.scheduling.has_topology = true;
  snapshot.layout.config = Shared(std::move(config));
  snapshot.layout.topologies = Shared(Topologies{{"", std::move(topology)}});
  CheckFits(snapshot);
}

}  // namespace slurmlens::fuzz
