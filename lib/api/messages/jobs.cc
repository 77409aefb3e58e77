#include "api/messages/jobs.h"

#include "api/http_status.h"
#include "api/messages/freshness.h"
#include "api/messages/gpu_usage.h"
#include "api/messages/waiting_job.h"
#include "api/paging/paging.h"
#include "fit/state/policy.h"
#include "usage/counting/job_gpus.h"
#include "usage/descriptions/array_end.h"
#include "usage/descriptions/job_end.h"
#include "usage/descriptions/output_path.h"
#include "usage/descriptions/roles.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxMembers = 1000;

void Copy(Names names, google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::string_view name : names) out.Add()->assign(name);
}

void AddModels(const Context& context, const Job& job, v1::Job& out) {
  for (const TypedGpus& gpus : GpusByModel(job, context.data->cluster.get(), context.data->rules)) {
    const bool named = gpus.type != usage::kAnyModel && gpus.type != usage::kUnknownModel;
    if (named && !Contains(out.gpu_models(), gpus.type)) out.add_gpu_models()->assign(gpus.type);
  }
}

void FillResources(const Context& context, const Job& job, v1::Job& out) {
  Copy(job.nodes, *out.mutable_nodes());
  if (job.phase == Phase::kPending)
    Copy(job.extras->scheduled_nodes, *out.mutable_scheduled_nodes());
  if (KnowsGpus(context, job)) {
    out.set_gpus(job.gpus);
    out.set_total_gpus(uint64_t{job.gpus} * job.tasks);
  }
  out.set_shards(job.resources->shards);
  AddModels(context, job, out);
  if (job.resources->cpus) out.set_cpus(*job.resources->cpus);
  if (job.resources->memory_bytes) out.set_memory_bytes(*job.resources->memory_bytes);
  if (job.resources->node_count) out.set_node_count(*job.resources->node_count);
  if (job.resources->min_memory_bytes) out.set_min_memory_bytes(*job.resources->min_memory_bytes);
  if (!job.resources->gres_per_node.empty())
    out.mutable_gres_per_node()->assign(job.resources->gres_per_node);
  if (!job.resources->constraint.empty())
    out.mutable_constraint()->assign(job.resources->constraint);
}

void FillOutcome(const Job& job, v1::Job& out) {
  if (job.exit_code) out.set_exit_code(*job.exit_code);
  if (job.exit_code_uncertain) out.set_exit_code_uncertain(true);
  if (job.signal) out.set_signal(*job.signal);
  if (job.cause == Cause::kTasksUnknown) out.set_has_unknown_tasks(true);
  if (std::string text = usage::ExplainEnd(job); !text.empty())
    out.set_explanation(std::move(text));
  if (std::string text = usage::ExitText(job); !text.empty()) out.set_exit_text(std::move(text));
  if (std::string text = usage::EndCause(job); !text.empty()) out.set_end_cause(std::move(text));
  if (job.extras->cancelled_by) out.set_cancelled_by(usage::CancelledBy(job));
}

void FillTimes(const Job& job, WallTime observed, v1::Job& out) {
  if (job.eligible_time) out.mutable_eligible_time()->set_seconds(*job.eligible_time);
  if (const auto seconds = RunSeconds(job, ToUnixTime(observed))) out.set_run_seconds(*seconds);
  if (const auto seconds = WaitSeconds(job)) out.set_wait_seconds(*seconds);
  if (const auto time = FirstSubmitTime(job)) out.mutable_submit_time()->set_seconds(*time);
  if (job.start_time) {
    (job.phase == Phase::kPending ? out.mutable_expected_start_time() : out.mutable_start_time())
        ->set_seconds(*job.start_time);
  }
  if (job.end_time) out.mutable_end_time()->set_seconds(*job.end_time);
  if (job.expected_end_time && job.time_limit_seconds && job.phase == Phase::kRunning)
    out.mutable_expected_end_time()->set_seconds(*job.expected_end_time);
  if (job.time_limit_seconds) out.set_time_limit_seconds(*job.time_limit_seconds);
}

void FillPaths(const Context& context, const Job& job, bool is_array, v1::Job& out) {
  if (job.script->stdout_path.empty()) return;
  out.set_stdout_path(
      usage::OutputPath(job.script->stdout_path, job, is_array, context.snapshot()));
  out.set_stderr_path(
      job.script->stderr_path.empty()
          ? out.stdout_path()
          : usage::OutputPath(job.script->stderr_path, job, is_array, context.snapshot()));
}

void FillReplica(const usage::Replica& replica, v1::Replica& out) {
  out.set_id(replica.id);
  out.set_job_id(ToString(replica.job));
  out.mutable_phase()->assign(NameOf(replica.phase));
  if (!replica.node.empty()) out.mutable_node()->assign(replica.node);
  if (replica.cpus) out.set_cpus(*replica.cpus);
  if (replica.memory_bytes) out.set_memory_bytes(*replica.memory_bytes);
  if (replica.gpus) out.set_gpus(*replica.gpus);
  out.mutable_gpu_indices()->Add(replica.gpu_indices.begin(), replica.gpu_indices.end());
}

void FillStep(const Step& step, v1::Step& out) {
  out.set_id(fmt::format("{}.{}", ToString(step.job), step.number));
  out.set_name(step.name);
  out.set_state(step.state);
  out.mutable_nodes()->Add(step.nodes.begin(), step.nodes.end());
  if (step.start_time) out.mutable_start_time()->set_seconds(*step.start_time);
  if (step.end_time) out.mutable_end_time()->set_seconds(*step.end_time);
  if (step.exit_code) out.set_exit_code(*step.exit_code);
  if (step.exit_code_uncertain) out.set_exit_code_uncertain(true);
  if (step.signal) out.set_signal(*step.signal);
  if (std::string text = usage::ExitText(step); !text.empty()) out.set_exit_text(std::move(text));
}

}  // namespace

bool KnowsGpus(const Context& context, const Job& job) {
  const auto& config = context.snapshot().layout.config;
  const usage::Cluster* cluster = context.data->cluster.get();
  if (!job.from_accounting || job.gpus > 0 || !config || !config->accounted_tres ||
      (cluster != nullptr && cluster->total().gpus.total() == 0))
    return true;
  return std::ranges::all_of(context.data->rules.gpu_gres.names(), [&](const std::string& name) {
    return Contains(*config->accounted_tres, "gres/" + ToLower(name));
  });
}

Job WithoutPrivateParts(const Context& context, Job job, CompactArena& arena) {
  if (job.extras->cancelled_by && !IsOpen(context.visibility.accounted_jobs) && !context.Owns(job))
    arena.Edit(job.extras).cancelled_by.reset();
  return job;
}

void FillRecord(const Context& context, const Job& job, WallTime observed, v1::Job& out) {
  out.set_id(ToString(job.id));
  out.set_raw_id(std::to_string(job.raw_id));
  out.mutable_name()->assign(job.name);
  out.mutable_user()->assign(job.user);
  if (job.uid) out.set_uid(*job.uid);
  if (!job.account.empty()) out.mutable_account()->assign(job.account);
  if (!job.qos.empty()) out.mutable_qos()->assign(job.qos);
  Copy(job.partitions, *out.mutable_partitions());
  out.mutable_state()->assign(job.state);
  out.mutable_phase()->assign(NameOf(job.phase));
  SetTime(observed, *out.mutable_observed_at());
  if (!job.reason.empty()) out.mutable_reason()->assign(job.reason);
  if (job.priority) out.set_priority(*job.priority);
  if (!job.dependency.empty()) out.mutable_dependency()->assign(job.dependency);
  if (!job.extras->reservation.empty()) out.mutable_reservation()->assign(job.extras->reservation);
  FillResources(context, job, out);
  if (IsInArray(job)) out.set_array_tasks(job.tasks);
  if (IsRemainder(job)) out.mutable_array_task_ids()->assign(job.task_list);
  FillTimes(job, observed, out);
  if (job.restart_count) out.set_restart_count(*job.restart_count);
  CompactArena arena;
  FillOutcome(WithoutPrivateParts(context, job, arena), out);
  if (!job.extras->comment.empty()) out.mutable_comment()->assign(job.extras->comment);
  if (!job.extras->admin_comment.empty())
    out.mutable_admin_comment()->assign(job.extras->admin_comment);
  if (!job.script->command.empty()) out.mutable_command()->assign(job.script->command);
  if (!job.work_dir.empty()) out.mutable_work_dir()->assign(job.work_dir);
  FillPaths(context, job, IsInArray(job), out);
}

void Fill(const Context& context, const Job& job, WallTime observed, v1::Job& out) {
  FillRecord(context, job, observed, out);
  if (job.phase == Phase::kPending) {
    out.mutable_reason_class()->assign(NameOf(job.reason_class));
    ExplainWaiting(context, job, out);
  }
  if (!IsFinal(job.phase) && job.partitions.size() == 1) {
    if (const auto preemptible = fit::IsPreemptible(*context.data, job.partitions[0], job.qos))
      out.set_preemptible(*preemptible);
  }
  FillGpuUsage(context, std::array{&job}, out);
}

void Fill(const absl::Status& error, v1::Error& out) {
  out.set_code(HttpStatusOf(error.code()));
  out.set_status(absl::StatusCodeToString(error.code()));
  out.set_message(MessageOf(error));
}

void FillSummary(const Context& context, const jobs::Resolved& resolved, v1::Job& out) {
  const usage::Description& description = resolved.description;
  Fill(context, description.job, resolved.observed.wall, out);
  if (!description.is_array && out.has_gpus()) out.set_total_gpus(description.job.gpus);
  if (description.is_array) {
    out.set_array_tasks(description.job.tasks);
    FillPaths(context, description.job, true, out);
  }
  if (description.is_array && !description.members.empty()) out.clear_expected_end_time();
  if (description.expected_end_time)
    out.mutable_expected_end_time()->set_seconds(*description.expected_end_time);
  if (description.is_array) {
    if (const auto end = usage::LikelyEndOfTasks(description.members,
                                                 ToUnixTime(resolved.observed.wall), std::nullopt))
      out.mutable_last_task_end_time()->set_seconds(*end);
  }
  if (!description.members.empty()) FillGpuUsage(context, description.members, out);
  if (!description.failed_tasks.empty()) out.set_failed_task_ids(description.failed_tasks);
  for (size_t i = 0; i < kPhaseNames.size(); ++i) {
    if (description.member_counts[i] == 0) continue;
    (*out.mutable_member_counts())[std::string(kPhaseNames[i])] = description.member_counts[i];
  }
}

void Fill(const Context& context, const jobs::Resolved& resolved, v1::Snapshot& snapshot,
          v1::Job& out) {
  const usage::Description& description = resolved.description;
  const WallTime observed = resolved.observed.wall;
  for (const Warning& warning : resolved.warnings)
    AddWarning(warning.code, warning.message, snapshot);
  FillSummary(context, resolved, out);
  if (out.has_gpu_usage()) AddPrometheusWarnings(context, snapshot);
  for (const usage::Role& role : usage::RolesOf(description)) {
    v1::Role& message = *out.add_roles();
    message.mutable_name()->assign(role.name);
    for (const usage::Replica& replica : role.replicas)
      FillReplica(replica, *message.add_replicas());
  }
  Page page(kMaxMembers + 1, Transport::kGrpc);  // The job itself counts first.
  page.Count(out);
  for (auto member = description.members.begin();
       member != description.members.end() && !page.full(); ++member) {
    Fill(context, **member, observed, *out.add_members());
    page.Count(*out.members().rbegin());
    if (!description.is_array) AddModels(context, **member, out);
  }
  Page steps(0, Transport::kGrpc);
  if (!resolved.steps.empty()) steps.Count(out);
  for (const Step* step : resolved.steps) {
    if (steps.full()) {
      AddWarning("reply_cut", "the later steps do not fit in the reply", snapshot);
      break;
    }
    FillStep(*step, *out.add_steps());
    steps.Count(*out.steps().rbegin());
  }
}

}  // namespace slurmlens::api
