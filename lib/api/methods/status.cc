#include "api/messages/freshness.h"
#include "api/messages/gpu_usage.h"
#include "api/messages/start_estimates.h"
#include "api/methods/answers.h"

namespace slurmlens::api {
namespace {

void Fill(const Context& context, const CommandHealth& command, v1::SourceCommand& out) {
  out.mutable_name()->assign(command.name);
  out.set_optional(command.optional);
  out.set_absent(command.absent);
  out.set_stale(command.freshness >= Freshness::kStale);
  if (command.collected) SetTime(command.collected->wall, *out.mutable_last_success_time());
  if (!command.status.ok()) out.set_error(ErrorText(context, command.status));
}

void Fill(const Context& context, const SourceHealth& health, v1::Source& out) {
  out.mutable_name()->assign(health.name);
  out.set_up(health.up());
  out.set_stale(health.freshness >= Freshness::kStale);
  out.set_withdrawn(health.freshness == Freshness::kWithdrawn);
  if (health.collected) SetTime(health.collected->wall, *out.mutable_last_success_time());
  if (health.last_attempt) {
    SetTime(*health.last_attempt, *out.mutable_last_attempt_time());
    out.set_duration_seconds(Seconds(health.duration));
  }
  if (!health.status.ok()) out.set_error(ErrorText(context, health.status));
  out.set_period_seconds(Seconds(health.period));
  out.set_runs(health.runs);
  out.set_failures(health.failures);
  out.set_skipped_records(health.skipped.count);
  for (const CommandHealth& command : health.commands) Fill(context, command, *out.add_commands());
}

void Fill(const Caller& caller, v1::Caller& out) {
  if (caller.uid) out.set_uid(*caller.uid);
  if (!caller.forwarded_user.empty()) out.set_user(caller.forwarded_user);
  out.set_admin(caller.admin);
  out.set_may_send_token(caller.may_send_token);
}

}  // namespace

absl::StatusOr<v1::GetStatusResponse> GetStatus(const Context& context,
                                                const v1::GetStatusRequest&) {
  const Snapshot& snapshot = context.snapshot();
  v1::GetStatusResponse response;
  DescribeSnapshot(context, Needs::kBoth, *response.mutable_snapshot());
  WarnOfDatabase(context, *response.mutable_snapshot());
  WarnOfGpuUsage(context, *response.mutable_snapshot());
  response.set_version(SLURMLENS_VERSION);
  if (snapshot.commands_version) response.set_slurm_version(snapshot.commands_version->text);
  if (snapshot.nodes && snapshot.nodes->slurm_version)
    response.set_slurm_version(snapshot.nodes->slurm_version->text);
  if (const auto& config = snapshot.layout.config) {
    if (!config->slurm_version.empty()) response.set_slurm_version(config->slurm_version);
    if (!config->cluster_name.empty()) response.set_cluster_name(config->cluster_name);
  }
  Fill(context.caller(), *response.mutable_caller());
  response.set_ready(Readiness(context).ok());
  for (const SourceHealth& source : snapshot.sources) {
    if (source.enabled) Fill(context, source, *response.add_sources());
  }
  for (const auto& [word, member] : kPrivateDataWords) {
    if (context.visibility.in_force.*member) response.add_private_data()->assign(word);
  }
  AddScores(context, response);
  return response;
}

}  // namespace slurmlens::api
