#include <map>

#include <fmt/core.h>

#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

constexpr std::string_view kLegacyStates[] = {"PENDING",    "RUNNING",   "SUSPENDED",   "CANCELLED",
                                              "COMPLETING", "COMPLETED", "CONFIGURING", "FAILED",
                                              "TIMEOUT",    "PREEMPTED", "NODE_FAIL"};
// The first three are of the first of those states.
constexpr std::array<std::string_view, 4> kOwnerFigures = {"jobs_pending", "jobs_running",
                                                           "jobs_suspended", "cpus_running"};

// `owner` is the user or the account.
void AddOwners(const JobTable& table, std::string_view label, CompactText Job::*owner,
               Exposition& out) {
  std::map<std::string_view, std::array<uint64_t, kOwnerFigures.size()>> owners;
  for (const Job& job : table.jobs) {
    const size_t state =
        std::ranges::find(kLegacyStates, job.state.view()) - std::begin(kLegacyStates);
    if (state >= 3 || (job.*owner).empty()) continue;
    auto& figures =
        owners[owners.size() < kMaxUsers || owners.contains(job.*owner) ? job.*owner : kOtherLabel];
    figures[state] += job.tasks;
    if (job.state == "RUNNING") figures[3] += job.resources->cpus.value_or(0);
  }
  for (size_t i = 0; i < kOwnerFigures.size(); ++i) {
    out.StartLegacy(fmt::format("slurm_{}_{}", label, kOwnerFigures[i]),
                    "Jobs in this state, or the CPUs of running ones.", label);
    for (const auto& [name, figures] : owners) out.Add({name}, figures[i]);
  }
}

}  // namespace

void AddLegacyQueue(usage::DataView data, const View& view, Exposition& out) {
  const JobTable& table = data.queue()->index.table();
  std::map<std::string_view, uint64_t> by_state;
  std::map<std::string_view, uint64_t> by_partition;
  if (data.cluster()) {
    for (const usage::PartitionUsage& usage : data.cluster()->partitions())
      by_partition[usage.partition.name] = 0;
  }
  uint64_t dependent = 0;
  for (const Job& job : table.jobs) {
    by_state[job.state] += job.tasks;
    if (job.state != "PENDING") continue;
    if (job.reason == "Dependency") dependent += job.tasks;
    for (const std::string_view partition : job.partitions) by_partition[partition] += job.tasks;
  }
  for (const std::string_view state : kLegacyStates) {
    out.StartLegacy("slurm_queue_" + ToLower(state), "Jobs in this state. Each array task is one.");
    out.Add({}, by_state[state]);
  }
  out.StartLegacy("slurm_queue_pending_dependency", "Pending jobs whose reason is Dependency.");
  out.Add({}, dependent);
  if (IsOpen(view.visibility.partitions)) {
    out.StartLegacy("slurm_partition_jobs_pending",
                    "Pending jobs, in each partition that they wait in.", "partition");
    for (const auto& [partition, jobs] : by_partition) out.Add({partition}, jobs);
  }
  if (!IsOpen(view.visibility.jobs)) return;
  AddOwners(table, "user", &Job::user, out);
  AddOwners(table, "account", &Job::account, out);
}

}  // namespace slurmlens::metrics
