#include "api/messages/job_fields.h"

#include "api/messages/freshness.h"
#include "api/messages/gpu_usage.h"
#include "api/messages/waiting_job.h"
#include "base/text.h"
#include "fit/state/policy.h"
#include "usage/counting/job_gpus.h"
#include "usage/descriptions/job_end.h"
#include "usage/descriptions/output_path.h"

namespace slurmlens::api {

// Fields that are made together.
struct JobPart {
  enum Kind : uint8_t { kOfRecord, kOfSnapshot, kOnlyIfNamed };
  struct Input {
    bool waits() const { return job.phase == Phase::kPending; }

    const Context& context;
    const Job& job;
    WallTime observed;
  };

  std::string_view names;
  void (*fill)(const Input&, v1::Job&);
  Kind kind = kOfRecord;
};

namespace {

using Input = JobPart::Input;

void Copy(Names names, google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::string_view name : names) out.Add()->assign(name);
}

void FillWordsOfEnd(const Input& in, v1::Job& out) {
  CompactArena arena;
  const Job job = WithoutPrivateParts(in.context, in.job, arena);
  if (std::string text = usage::ExplainEnd(job); !text.empty())
    out.set_explanation(std::move(text));
  if (std::string text = usage::ExitText(job); !text.empty()) out.set_exit_text(std::move(text));
  if (std::string text = usage::EndCause(job); !text.empty()) out.set_end_cause(std::move(text));
  if (job.extras->cancelled_by) out.set_cancelled_by(usage::CancelledBy(job));
}

void FillPreemptible(const Input& in, v1::Job& out) {
  if (IsFinal(in.job.phase) || in.job.partitions.size() != 1) return;
  if (const auto can = fit::IsPreemptible(*in.context.data, in.job.partitions[0], in.job.qos))
    out.set_preemptible(*can);
}

// The message has its fields in the order of the words.
void FillSqueueColumns(const Input& in, v1::Job& out) {
  const JobScript& script = *in.job.script;
  v1::SqueueColumns& columns = *out.mutable_squeue();
  std::string_view rest = script.squeue_words;
  for (int i = 0; !rest.empty(); ++i) {
    const auto [word, later] = Cut(rest, JobScript::kEndOfWord);
    if (word != JobScript::kNoWord) {
      v1::SqueueColumns::GetReflection()->SetString(
          &columns, v1::SqueueColumns::descriptor()->field(i), std::string(word));
    }
    rest = later;
  }
  const bool has_host = script.batch_node < in.job.nodes.size();
  columns.mutable_batch_host()->assign(has_host ? in.job.nodes[script.batch_node] : "n/a");
}

constexpr JobPart kJobParts[] = {
    {"id", [](const Input& in, v1::Job& out) { out.set_id(ToString(in.job.id)); }},
    {"raw_id", [](const Input& in, v1::Job& out) { out.set_raw_id(std::to_string(in.job.raw_id)); }},
    {"name", [](const Input& in, v1::Job& out) { out.mutable_name()->assign(in.job.name); }},
    {"user", [](const Input& in, v1::Job& out) { out.mutable_user()->assign(in.job.user); }},
    {"uid", [](const Input& in, v1::Job& out) { if (const auto value = in.job.uid) out.set_uid(*value); }},
    {"account", [](const Input& in, v1::Job& out) { if (!in.job.account.empty()) out.mutable_account()->assign(in.job.account); }},
    {"qos", [](const Input& in, v1::Job& out) { if (!in.job.qos.empty()) out.mutable_qos()->assign(in.job.qos); }},
    {"partitions", [](const Input& in, v1::Job& out) { Copy(in.job.partitions, *out.mutable_partitions()); }},
    {"state", [](const Input& in, v1::Job& out) { out.mutable_state()->assign(in.job.state); }},
    {"phase", [](const Input& in, v1::Job& out) { out.mutable_phase()->assign(NameOf(in.job.phase)); }},
    {"observed_at", [](const Input& in, v1::Job& out) { SetTime(in.observed, *out.mutable_observed_at()); }},
    {"reason", [](const Input& in, v1::Job& out) { if (!in.job.reason.empty()) out.mutable_reason()->assign(in.job.reason); }},
    {"priority", [](const Input& in, v1::Job& out) { if (const auto value = in.job.priority) out.set_priority(*value); }},
    {"dependency", [](const Input& in, v1::Job& out) { if (!in.job.dependency.empty()) out.mutable_dependency()->assign(in.job.dependency); }},
    {"reservation", [](const Input& in, v1::Job& out) { if (!in.job.extras->reservation.empty()) out.mutable_reservation()->assign(in.job.extras->reservation); }},
    {"nodes", [](const Input& in, v1::Job& out) { Copy(in.job.nodes, *out.mutable_nodes()); }},
    {"scheduled_nodes", [](const Input& in, v1::Job& out) { if (in.waits()) Copy(in.job.extras->scheduled_nodes, *out.mutable_scheduled_nodes()); }},
    {"gpus", [](const Input& in, v1::Job& out) { if (KnowsGpus(in.context, in.job)) out.set_gpus(in.job.gpus); }},
    {"total_gpus", [](const Input& in, v1::Job& out) { if (KnowsGpus(in.context, in.job)) out.set_total_gpus(uint64_t{in.job.gpus} * in.job.tasks); }},
    {"shards", [](const Input& in, v1::Job& out) { out.set_shards(in.job.resources->shards); }},
    {"gpu_models", [](const Input& in, v1::Job& out) { AddModels(in.context, in.job, out); }},
    {"cpus", [](const Input& in, v1::Job& out) { if (const auto value = in.job.resources->cpus) out.set_cpus(*value); }},
    {"memory_bytes", [](const Input& in, v1::Job& out) { if (const auto value = in.job.resources->memory_bytes) out.set_memory_bytes(*value); }},
    {"node_count", [](const Input& in, v1::Job& out) { if (const auto value = in.job.resources->node_count) out.set_node_count(*value); }},
    {"min_memory_bytes", [](const Input& in, v1::Job& out) { if (const auto value = in.job.resources->min_memory_bytes) out.set_min_memory_bytes(*value); }},
    {"gres_per_node", [](const Input& in, v1::Job& out) { if (!in.job.resources->gres_per_node.empty()) out.mutable_gres_per_node()->assign(in.job.resources->gres_per_node); }},
    {"constraint", [](const Input& in, v1::Job& out) { if (!in.job.resources->constraint.empty()) out.mutable_constraint()->assign(in.job.resources->constraint); }},
    {"array_tasks", [](const Input& in, v1::Job& out) { if (IsInArray(in.job)) out.set_array_tasks(in.job.tasks); }},
    {"array_task_ids", [](const Input& in, v1::Job& out) { if (IsRemainder(in.job)) out.mutable_array_task_ids()->assign(in.job.task_list); }},
    {"eligible_time", [](const Input& in, v1::Job& out) { if (const auto time = in.job.eligible_time) out.mutable_eligible_time()->set_seconds(*time); }},
    {"run_seconds", [](const Input& in, v1::Job& out) { if (const auto value = RunSeconds(in.job, ToUnixTime(in.observed))) out.set_run_seconds(*value); }},
    {"wait_seconds", [](const Input& in, v1::Job& out) { if (const auto value = WaitSeconds(in.job)) out.set_wait_seconds(*value); }},
    {"submit_time", [](const Input& in, v1::Job& out) { if (const auto time = FirstSubmitTime(in.job)) out.mutable_submit_time()->set_seconds(*time); }},
    {"start_time", [](const Input& in, v1::Job& out) { if (in.job.start_time && !in.waits()) out.mutable_start_time()->set_seconds(*in.job.start_time); }},
    {"expected_start_time", [](const Input& in, v1::Job& out) { if (in.job.start_time && in.waits()) out.mutable_expected_start_time()->set_seconds(*in.job.start_time); }},
    {"end_time", [](const Input& in, v1::Job& out) { if (const auto time = in.job.end_time) out.mutable_end_time()->set_seconds(*time); }},
    {"expected_end_time", [](const Input& in, v1::Job& out) { if (in.job.expected_end_time && in.job.time_limit_seconds && in.job.phase == Phase::kRunning) out.mutable_expected_end_time()->set_seconds(*in.job.expected_end_time); }},
    {"time_limit_seconds", [](const Input& in, v1::Job& out) { if (const auto value = in.job.time_limit_seconds) out.set_time_limit_seconds(*value); }},
    {"restart_count", [](const Input& in, v1::Job& out) { if (const auto value = in.job.restart_count) out.set_restart_count(*value); }},
    {"exit_code", [](const Input& in, v1::Job& out) { if (const auto value = in.job.exit_code) out.set_exit_code(*value); }},
    {"exit_code_uncertain", [](const Input& in, v1::Job& out) { if (in.job.exit_code_uncertain) out.set_exit_code_uncertain(true); }},
    {"signal", [](const Input& in, v1::Job& out) { if (const auto value = in.job.signal) out.set_signal(*value); }},
    {"has_unknown_tasks", [](const Input& in, v1::Job& out) { if (in.job.cause == Cause::kTasksUnknown) out.set_has_unknown_tasks(true); }},
    {"explanation exit_text end_cause cancelled_by", FillWordsOfEnd},
    {"comment", [](const Input& in, v1::Job& out) { if (!in.job.extras->comment.empty()) out.mutable_comment()->assign(in.job.extras->comment); }},
    {"admin_comment", [](const Input& in, v1::Job& out) { if (!in.job.extras->admin_comment.empty()) out.mutable_admin_comment()->assign(in.job.extras->admin_comment); }},
    {"command", [](const Input& in, v1::Job& out) { if (!in.job.script->command.empty()) out.mutable_command()->assign(in.job.script->command); }},
    {"work_dir", [](const Input& in, v1::Job& out) { if (!in.job.work_dir.empty()) out.mutable_work_dir()->assign(in.job.work_dir); }},
    {"stdout_path stderr_path", [](const Input& in, v1::Job& out) { FillPaths(in.context, in.job, IsInArray(in.job), out); }},
    {"reason_class", [](const Input& in, v1::Job& out) { if (in.waits()) out.mutable_reason_class()->assign(NameOf(in.job.reason_class)); }, JobPart::kOfSnapshot},
    {"jobs_ahead gpus_ahead blocker explanation mentions start_estimate", [](const Input& in, v1::Job& out) { if (in.waits()) ExplainWaiting(in.context, in.job, out); }, JobPart::kOfSnapshot},
    {"preemptible", FillPreemptible, JobPart::kOfSnapshot},
    {"gpu_usage", [](const Input& in, v1::Job& out) { FillGpuUsage(in.context, std::array{&in.job}, out); }, JobPart::kOfSnapshot},
    {"squeue", FillSqueueColumns, JobPart::kOnlyIfNamed}};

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

void AddModels(const Context& context, const Job& job, v1::Job& out) {
  for (const TypedGpus& gpus : GpusByModel(job, context.data->cluster.get(), context.data->rules)) {
    const bool named = gpus.type != usage::kAnyModel && gpus.type != usage::kUnknownModel;
    if (named && !Contains(out.gpu_models(), gpus.type)) out.add_gpu_models()->assign(gpus.type);
  }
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

JobFields::JobFields(wire::FieldMask mask) : mask_(std::move(mask)) {
  for (const JobPart& part : kJobParts) {
    if (!HasAnyOf(part.names) || (part.kind == JobPart::kOnlyIfNamed && mask_.is_all())) continue;
    if (part.kind == JobPart::kOfRecord) of_record_.push_back(&part);
    all_.push_back(&part);
    fills_more_ |= Contains(part.names, ' ');
  }
  for (const wire::FieldMask::Named& named : mask_.named()) fills_more_ |= !named.inner.is_all();
}

absl::StatusOr<JobFields> JobFields::Parse(std::string_view paths) {
  ASSIGN_OR_RETURN(wire::FieldMask mask, wire::FieldMask::Parse(*v1::Job::descriptor(), paths));
  return mask.is_all() ? All() : JobFields(std::move(mask));
}

const JobFields& JobFields::All() {
  static const JobFields kAll{wire::FieldMask()};
  return kAll;
}

bool JobFields::HasAnyOf(std::string_view names) const {
  if (mask_.is_all()) return true;
  const std::vector<std::string_view> each = Split(names, " ");
  return std::ranges::any_of(mask_.named(), [&](const wire::FieldMask::Named& named) {
    return Contains(each, named.field->name());
  });
}

void JobFields::FillRecord(const Context& context, const Job& job, WallTime observed,
                           v1::Job& out) const {
  for (const JobPart* part : of_record_) part->fill({context, job, observed}, out);
  if (fills_more_) Trim(out);
}

void JobFields::Fill(const Context& context, const Job& job, WallTime observed,
                     v1::Job& out) const {
  for (const JobPart* part : all_) part->fill({context, job, observed}, out);
  if (fills_more_) Trim(out);
}

}  // namespace slurmlens::api
