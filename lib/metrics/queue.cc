#include <map>

#include "metrics/parts.h"
#include "usage/counting/job_gpus.h"

namespace slurmlens::metrics {
namespace {

using usage::ByPhase;

constexpr std::pair<std::string_view, uint64_t ByPhase::*> kPhases[] = {
    {"running", &ByPhase::running},
    {"suspended", &ByPhase::suspended},
    {"pending", &ByPhase::pending}};

// With a row of zeros for "any", and for each model of `resources`, that no job asks for.
auto PendingByModel(const usage::ScopeTotals& totals, const usage::Resources* resources) {
  auto pending = totals.pending_gpus;
  pending.try_emplace(std::string(usage::kAnyModel));
  if (resources != nullptr) {
    for (const usage::ModelCounts& entry : resources->models) pending.try_emplace(entry.model);
  }
  return pending;
}

void AddPartitions(const usage::QueueTotals& totals, const usage::Cluster* cluster,
                   Exposition& out) {
  std::map<std::string_view, const usage::Resources*> partitions;
  for (const auto& [name, scope] : totals.partitions) partitions[name] = nullptr;
  if (cluster != nullptr) {
    for (const auto& usage : cluster->partitions()) partitions[usage.partition.name] = &usage;
  }
  out.Start("slurmlens_partition_jobs");
  for (const auto& [name, resources] : partitions) {
    for (const auto& [state, member] : kPhases)
      out.Add({name, state}, totals.In(name).all.jobs.*member);
  }
  out.Start("slurmlens_partition_pending_gpus");
  for (const auto& [name, resources] : partitions) {
    for (const auto& [model, gpus] : PendingByModel(totals.In(name), resources)) {
      for (size_t i = 0; i < gpus.size(); ++i)
        out.Add({name, model, kReasonClassNames[i]}, gpus[i]);
    }
  }
  out.Start("slurmlens_partition_oldest_eligible_job_timestamp_seconds");
  for (const auto& [name, resources] : partitions) {
    if (const auto since = totals.In(name).oldest_eligible_time) out.Add({name}, *since);
  }
}

void AddUsers(const usage::QueueTotals& totals, Exposition& out) {
  out.Start("slurmlens_user_gpus");
  const std::vector<usage::UsageTotals>& users = totals.cluster.users;
  for (const auto& [state, member] : kPhases) {
    uint64_t rest = 0;
    for (size_t i = 0; i < users.size(); ++i) {
      i < kMaxUsers ? out.Add({users[i].name, state}, users[i].gpus.*member)
                    : void(rest += users[i].gpus.*member);
    }
    if (users.size() > kMaxUsers) out.Add({kOtherLabel, state}, rest);
  }
}

void AddAccounts(const usage::QueueTotals& totals, Exposition& out) {
  out.Start("slurmlens_account_gpus");
  // Any user can make rows that only wait, by naming partitions in new orders, so those go last.
  std::vector<const decltype(totals.account_gpus)::value_type*> rows;
  for (const auto& row : totals.account_gpus) rows.push_back(&row);
  std::stable_partition(rows.begin(), rows.end(),
                        [](const auto* row) { return row->second.running > 0; });
  for (const auto& [state, member] : kPhases) {
    uint64_t rest = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto& [account, partition, model] = rows[i]->first;
      const uint64_t gpus = rows[i]->second.*member;
      i < kMaxAccountRows ? out.Add({account, partition, model, state}, gpus) : void(rest += gpus);
    }
    if (rows.size() > kMaxAccountRows)
      out.Add({kOtherLabel, kOtherLabel, kOtherLabel, state}, rest);
  }
}

}  // namespace

std::string RenderQueue(usage::DataView data, const View& view) {
  if (!data.queue() || !view.visibility.shows_job_totals()) return "";
  const usage::QueueTotals& totals = data.queue()->totals;
  const usage::Cluster* cluster = IsOpen(view.visibility.nodes) ? data.cluster() : nullptr;
  Exposition out;
  out.Start("slurmlens_pending_gpus");
  for (const auto& [model, gpus] :
       PendingByModel(totals.cluster, cluster ? &cluster->total() : nullptr)) {
    for (size_t i = 0; i < gpus.size(); ++i) out.Add({model, kReasonClassNames[i]}, gpus[i]);
  }
  if (cluster != nullptr) {
    out.Start("slurmlens_unaccounted_gpus");
    out.Add({}, data.lasting_gap());
  }
  if (IsOpen(view.visibility.partitions)) AddPartitions(totals, cluster, out);
  if (IsOpen(view.visibility.jobs)) {
    AddUsers(totals, out);
    AddAccounts(totals, out);
  }
  if (view.legacy) AddLegacyQueue(data, view, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
