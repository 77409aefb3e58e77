#include "api/answers.h"
#include "api/freshness.h"

namespace slurmlens::api {
namespace {

void Fill(const Context& context, SourceId id, v1::Source& out) {
  const SourceHealth& health = context.snapshot().health(id);
  out.mutable_name()->assign(NameOf(id));
  out.set_up(health.up());
  out.set_stale(health.freshness >= Freshness::kStale);
  out.set_withdrawn(health.freshness == Freshness::kWithdrawn);
  if (health.collected) SetTime(health.collected->wall, *out.mutable_last_success_time());
  if (health.last_attempt) {
    SetTime(*health.last_attempt, *out.mutable_last_attempt_time());
    out.set_duration_seconds(Seconds(health.duration));
  }
  if (!health.error.empty()) out.set_error(ErrorOf(context, id));
  out.set_period_seconds(Seconds(health.period));
  out.set_runs(health.runs);
  out.set_failures(health.failures);
  out.set_skipped_records(health.skipped.count);
}

}  // namespace

absl::StatusOr<v1::GetStatusResponse> GetStatus(const Context& context,
                                                const v1::GetStatusRequest&) {
  const Snapshot& snapshot = context.snapshot();
  v1::GetStatusResponse response;
  DescribeSnapshot(context, Needs::kBoth, *response.mutable_snapshot());
  response.set_version(SLURMLENS_VERSION);
  if (snapshot.nodes && !snapshot.nodes->slurm_version.empty()) {
    response.set_slurm_version(snapshot.nodes->slurm_version);
  }
  if (const auto& config = snapshot.layout.config) {
    if (!config->slurm_version.empty()) response.set_slurm_version(config->slurm_version);
    if (!config->cluster_name.empty()) response.set_cluster_name(config->cluster_name);
  }
  response.set_ready(Readiness(context).ok());
  for (size_t i = 0; i < snapshot.sources.size(); ++i) {
    if (snapshot.sources[i].enabled)
      Fill(context, static_cast<SourceId>(i), *response.add_sources());
  }
  for (const auto& [word, member] : kPrivateDataWords) {
    if (context.visibility.restricted().*member) response.add_private_data()->assign(word);
  }
  return response;
}

}  // namespace slurmlens::api
