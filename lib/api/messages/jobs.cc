#include "api/messages/jobs.h"

#include "api/http_status.h"
#include "api/messages/freshness.h"
#include "api/messages/gpu_usage.h"
#include "api/paging/paging.h"
#include "usage/descriptions/array_end.h"
#include "usage/descriptions/job_end.h"
#include "usage/descriptions/roles.h"

namespace slurmlens::api {
namespace {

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

void Fill(const absl::Status& error, v1::Error& out) {
  out.set_code(HttpStatusOf(error.code()));
  out.set_status(absl::StatusCodeToString(error.code()));
  out.set_message(MessageOf(error));
}

void FillSummary(const Context& context, const jobs::Resolved& resolved, v1::Job& out,
                 const JobFields& fields) {
  const usage::Description& description = resolved.description;
  fields.Fill(context, description.job, resolved.observed.wall, out);
  if (resolved.has_left_queue) out.set_has_left_queue(true);
  if (!description.is_array && out.has_total_gpus()) out.set_total_gpus(description.job.gpus);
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
          v1::Job& out, const MemberPage& members) {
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
  Page page(members.size + 1, Transport::kGrpc);  // The job itself counts first.
  page.Count(out);
  size_t matches = 0;
  for (const Job* member : description.members) {
    if (!members.phases.Matches(*member) || ++matches <= members.skip || page.full()) continue;
    JobFields::All().Fill(context, *member, observed, *out.add_members());
    page.Count(*out.members().rbegin());
    if (!description.is_array) AddModels(context, *member, out);
  }
  if (!description.members.empty()) out.set_total_members(matches);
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
