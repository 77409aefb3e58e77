#include "slurm/json_jobs.h"

#include "base/text.h"
#include "slurm/json_placements.h"

namespace slurmlens::slurm {
namespace {

// From 23.11 a state is a list of the base state and flags. squeue prints the first of these flags
// in place of the base state.
constexpr std::string_view kOverridingFlags[] = {
    "COMPLETING", "STAGE_OUT",     "CONFIGURING",  "EXPEDITING",   "RESIZING",
    "REQUEUED",   "REQUEUE_FED",   "REQUEUE_HOLD", "SPECIAL_EXIT", "STOPPED",
    "REVOKED",    "RESV_DEL_HOLD", "SIGNALING"};

std::string_view JsonJobState(JsonValue state) {
  const std::vector<std::string_view> words = state.Words();
  for (const std::string_view flag : kOverridingFlags) {
    if (Contains(words, flag)) return flag;
  }
  return words.empty() ? "" : words[0];
}

// A wait status up to 23.02, and an object after.
std::optional<ExitStatus> JsonExitStatus(JsonValue status) {
  if (const auto wait_status = status.Number())
    return ParseExitStatus(std::to_string(*wait_status));
  const auto code = status["return_code"].Number();
  const auto signal = status["signal"]["id"].Number();
  if (!code && !signal) return std::nullopt;
  return ExitStatus{static_cast<uint8_t>(code.value_or(0)),
                    static_cast<uint8_t>(signal.value_or(0))};
}

std::optional<uint32_t> NonZero(JsonValue value) {
  const std::optional<uint32_t> number = value.Number();
  return number > 0U ? number : std::nullopt;
}

std::string_view FirstText(JsonValue first, JsonValue second) {
  return first.Text().empty() ? second.Text() : first.Text();
}

bool IsUserExclusive(JsonValue record) {
  return std::ranges::any_of(std::array{"shared", "exclusive"}, [&](const char* key) {
    return Contains(record[key].Words(), "user") || Contains(record[key].Words(), "USER");
  });
}

absl::Status SetJsonId(JsonValue record, Job& job, JobFields& fields) {
  job.raw_id = record["job_id"].Number().value_or(0);
  if (job.raw_id == 0) return Invalid("a record has no job id");
  job.id = {job.raw_id};
  if (const auto het_id = NonZero(record["het_job_id"])) {
    job.id = {*het_id, JobId::Kind::kComponent, record["het_job_offset"].Number().value_or(0)};
  } else if (const auto array_id = NonZero(record["array_job_id"])) {
    fields.task_list = record["array_task_string"].Text();
    const auto task = record["array_task_id"].Number();
    if (!fields.task_list.empty()) {
      job.id = {*array_id};
    } else if (task) {
      job.id = {*array_id, JobId::Kind::kArrayTask, *task};
    }
  }
  return absl::OkStatus();
}

}  // namespace

JsonJobsReader::JsonJobsReader()
    : stream_({"jobs"}, [this](JsonValue record) { return ReadJob(record); }) {}

absl::Status JsonJobsReader::ReadJob(JsonValue record) {
  Job job{.owns_nodes = IsUserExclusive(record),
          .name = record["name"].Text(),
          .user = record["user_name"].Text(),
          .uid = record["user_id"].Number(),
          .account = record["account"].Text(),
          .qos = record["qos"].Text(),
          .dependency = record["dependency"].Text(),
          .node_count = NonZero(record["node_count"]),
          .cpus = NonZero(record["cpus"]),
          .submit_time = NonZero(record["submit_time"]),
          .eligible_time = NonZero(record["eligible_time"]),
          .start_time = NonZero(record["start_time"]),
          .end_time = NonZero(record["end_time"]),
          .time_limit_seconds = record["time_limit"].Minutes(),
          .priority = record["priority"].Number(),
          .restart_count = record["restart_cnt"].Number(),
          .command = record["command"].Text(),
          .work_dir = record["current_working_directory"].Text(),
          .stdout_path = record["standard_output"].Text(),
          .stderr_path = record["standard_error"].Text()};
  JobFields fields{
      .state = JsonJobState(record["job_state"]),
      .reason = FirstText(record["state_description"], record["state_reason"]),
      .partitions = record["partition"].Text(),
      .nodes = record["nodes"].Text(),
      .scheduled_nodes = record["scheduled_nodes"].Text(),
      .constraint = record["features"].Text(),
      .resources = {.tres = FirstText(record["tres_alloc_str"], record["tres_req_str"]),
                    .per_job = record["tres_per_job"].Text(),
                    .per_node = record["tres_per_node"].Text(),
                    .per_socket = record["tres_per_socket"].Text(),
                    .per_task = record["tres_per_task"].Text(),
                    .nodes = job.node_count.value_or(1),
                    .sockets_per_node = NonZero(record["sockets_per_node"]).value_or(1),
                    .tasks = NonZero(record["tasks"]).value_or(1)},
      .exit_status = JsonExitStatus(record["exit_code"])};
  RETURN_IF_ERROR(SetJsonId(record, job, fields));
  // Where the TRES has no GPUs, what the job holds says more than what it asked for.
  const absl::StatusOr<std::string> held = HeldGres(record);
  if (held.ok() && !held->empty()) fields.resources.per_job = *held;
  // Details that cannot be read must not hide the job.
  if (const auto placements = JsonPlacements(record, fields, builder_); placements.ok()) {
    job.placements = *placements;
  }
  return builder_.Add(job, fields);
}

absl::StatusOr<JobTable> JsonJobsReader::Finish() && {
  ASSIGN_OR_RETURN(JsonStream::Summary summary, stream_.Finish());
  return std::move(builder_).Build(std::move(summary.skipped));
}

}  // namespace slurmlens::slurm
