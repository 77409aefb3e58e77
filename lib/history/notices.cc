#include "history/notices.h"

#include <absl/hash/hash.h>

#include "fit/search/advice.h"
#include "history/change.h"
#include "history/gpu_sampling.h"
#include "ledger/capacity.h"
#include "ledger/packer.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::history {
namespace {

// A tenth of its limit, but from a minute, or half of a shorter limit, to an hour.
bool IsNearLimit(const Job& job, UnixTime now) {
  if (job.phase != Phase::kRunning || !job.time_limit_seconds || !job.expected_end_time)
    return false;
  const uint32_t limit = *job.time_limit_seconds;
  return job.expected_end_time <= now + std::clamp(limit / 10, std::min(limit / 2, 60U), 3600U) &&
         HoldsResources(job);
}

// By Slurm's own reason, or by a limit that the job breaks by itself.
bool NeverStarts(const Job& job, const usage::Analysis& data) {
  if (MeansDependencyFailed(job.reason) || HasBadConstraints(job)) return true;
  if (!data.cluster || !fit::MayBeBlockedByLimit(job)) return false;
  const std::optional<fit::Rejection> limit = FindBlockingLimit(
      fit::Inventory::Of(data), nullptr, job, {.own_limits = true, .account_limits = true});
  return limit && limit->permanent;
}

EventKind StateOf(const Node& node) {
  const std::string_view outage = usage::OutageOf(node);
  if (outage.empty()) return EventKind::kNodeResumed;
  return outage == "down" ? EventKind::kNodeDown : EventKind::kNodeDrained;
}

void AddNodeEvents(const NodeTable& table, Change& change) {
  const store::NodeOutages outages = store::ReadOutages(change.connection());
  const UnixTime now = change.observation().time;
  for (const Node& node : table.nodes) {
    const auto known = outages.find(node.name);
    const EventKind kind = StateOf(node);
    if (kind == (known == outages.end() ? EventKind::kNodeResumed : known->second.kind)) {
      if (known != outages.end() && known->second.reason != node.reason)
        store::SaveOutage(change.connection(), node.name, {kind, known->second.since, node.reason});
      continue;
    }
    // A reason may be older than a later change of the same outage.
    const UnixTime time =
        known == outages.end() ? std::min(node.reason_time.value_or(now), now) : now;
    store::SaveOutage(change.connection(), node.name, {kind, time, node.reason});
    if (time >= change.history().events_since)
      change.AddEvent(
          {time, kind, 0, node.name, kind == EventKind::kNodeResumed ? "" : node.reason});
  }
}

bool IsSame(const std::weak_ptr<const void>& known, const std::shared_ptr<const void>& part) {
  return !known.owner_before(part) && !part.owner_before(known);
}

}  // namespace

bool Notices::IsNew(const usage::Analysis& data) const {
  return !IsSame(nodes_, data.snapshot.nodes) || !IsSame(jobs_, data.snapshot.jobs) ||
         !IsSame(gpu_use_, data.gpu_use) || !IsSame(qos_, data.snapshot.accounting.qos);
}

void Notices::Add(store::Connection& connection, History& history, const usage::Analysis& data) {
  const Snapshot& snapshot = data.snapshot;
  const SourceHealth& nodes = snapshot.health(SourceId::kNodes);
  // Nodes are read just before the jobs. A recording's time stands still.
  const auto ahead = std::chrono::duration_cast<std::chrono::seconds>(
      nodes.collected ? nodes.collected->tick - history.read_at : Duration::zero());
  const UnixTime now = history.now + std::max<int64_t>(ahead.count(), 0);
  Change change(connection, history, {now, snapshot.health(SourceId::kJobs).is_public});
  if (snapshot.nodes && !IsSame(nodes_, snapshot.nodes)) AddNodeEvents(*snapshot.nodes, change);
  if (data.cluster && nodes.freshness == Freshness::kFresh && nodes.status.ok()) {
    store::AddCapacity(connection, now, ledger::GpusByStateIn(*data.cluster),
                       std::exchange(has_capacity_, true) ? ledger::MaxGapOfNodes(snapshot) : 0);
    ledger::UpdateLedger(connection, history, data);
  }
  nodes_ = snapshot.nodes;

  if (!IsSame(qos_, snapshot.accounting.qos)) judged_.clear();
  const bool has_news = !IsSame(jobs_, snapshot.jobs) || !IsSame(gpu_use_, data.gpu_use) ||
                        !IsSame(qos_, snapshot.accounting.qos);
  if (has_news && snapshot.jobs == history.queue) {
    absl::flat_hash_set<size_t> judged(judged_.size());
    const auto is_new = [&](const Job& job, EventKind kind) {
      const size_t hash =
          absl::HashOf(job.raw_id, job.submit_time.value_or(0), kind, job.reason.view());
      return judged.insert(hash).second && !judged_.contains(hash);
    };
    for (const Job& job : snapshot.jobs->jobs) {
      if (IsNearLimit(job, now) && is_new(job, EventKind::kJobNearLimit)) {
        change.Notify(job, EventKind::kJobNearLimit,
                      fmt::format("{} of its {}",
                                  FormatSeconds(*job.expected_end_time -
                                                std::min(*job.expected_end_time, now)),
                                  FormatSeconds(*job.time_limit_seconds)));
      }
      if (job.phase == Phase::kPending && job.reason_class != ReasonClass::kEligible &&
          is_new(job, EventKind::kJobNeverStarts) && NeverStarts(job, data))
        change.Notify(job, EventKind::kJobNeverStarts, std::string(job.reason));
    }
    if (const usage::GpuUse* measured = data.measured_use()) {
      for (const usage::JobGpuUse& use : measured->jobs) {
        if (use.unused == 0 || !is_new(*use.job, EventKind::kJobGpusUnused)) continue;
        const auto window = std::chrono::ceil<std::chrono::seconds>(data.rules.gpu_usage_window);
        change.Notify(*use.job, EventKind::kJobGpusUnused,
                      fmt::format("{} of its {} for {}", use.unused, Plural(use.job->gpus, "GPU"),
                                  FormatSeconds(window.count())));
      }
    }
    AddGpuSamples(data, change);
    judged_ = std::move(judged);
    jobs_ = snapshot.jobs;
    gpu_use_ = data.gpu_use;
    qos_ = snapshot.accounting.qos;
  }
  change.Finish();
}

}  // namespace slurmlens::history
