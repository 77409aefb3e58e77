#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/jobs/job.h"
#include "usage/counting/cluster.h"

namespace slurmlens::usage {

struct ByPhase {
  uint64_t running = 0;
  uint64_t suspended = 0;
  uint64_t pending = 0;

  // Adds nothing for any other phase.
  void Add(Phase phase, uint64_t amount);
};

// What the unfinished jobs of a user, account or partition hold and ask for.
struct UsageTotals {
  std::string_view name;
  ByPhase gpus;
  uint64_t eligible_gpus = 0;      // The part of gpus.pending whose reason class is eligible.
  bool has_mixed_reasons = false;  // Some GPUs that may be eligible are not counted so.
  uint64_t shards = 0;             // Held.

  ByPhase jobs;  // Each array task is one.

  void Add(const Job& job);
};

// The sums over all jobs, or over the jobs of one partition.
struct ScopeTotals {
  UsageTotals all;
  std::vector<UsageTotals> users;  // Most running GPUs first, then most pending, then by name.
  std::vector<UsageTotals> accounts;
  // By model, then ReasonClass.
  std::map<std::string, std::array<uint64_t, kReasonClassNames.size()>, std::less<>> pending_gpus;
  std::optional<UnixTime> oldest_eligible_time;
};

// Names point into the JobTable that was summed.
struct QueueTotals {
  ScopeTotals cluster;
  absl::flat_hash_map<std::string_view, ScopeTotals> partitions;
  // By account, partition as the job names it ("a,b" if it waits in both), and model.
  std::map<std::tuple<std::string_view, std::string, std::string>, ByPhase> account_gpus;
  uint64_t cut_task_lists = 0;

  // Of the whole cluster for an empty name. Zeros for a partition without jobs.
  const ScopeTotals& In(std::string_view partition) const;
};

// `cluster` names the models of GPUs, and may be null.
QueueTotals SumQueue(const JobTable& table, const Cluster* cluster, const CountingRules& rules);

}  // namespace slurmlens::usage
