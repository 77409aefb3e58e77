#include "slurm/json/jobs.h"

#include "slurm/json/placements.h"
#include "slurm/records/job_columns.h"

namespace slurmlens::slurm {
namespace {

absl::Status SetJsonId(JsonValue record, Job& job, JobFields& fields) {
  job.raw_id = record["job_id"].Number().value_or(0);
  if (job.raw_id == 0) return Invalid("a record has no job id");
  job.id = {job.raw_id};
  if (const auto het_id = record["het_job_id"].NonZero()) {
    job.id = {*het_id, JobId::Kind::kComponent, record["het_job_offset"].Number().value_or(0)};
  } else if (const auto array_id = record["array_job_id"].NonZero()) {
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

JsonJobsReader::JsonJobsReader(const GpuGres& gpu_gres)
    : builder_(gpu_gres), stream_({"jobs"}, [this](JsonValue record) { return ReadJob(record); }) {}

absl::Status JsonJobsReader::ReadJob(JsonValue record) {
  JobRecord read{builder_};
  for (const JobColumn& column : JobColumns()) {
    if (*column.json != '\0') column.read_json(record[column.json], read);
  }
  Job& job = read.job;
  JobFields& fields = read.fields;
  RETURN_IF_ERROR(SetJsonId(record, job, fields));
  // Where the TRES has no GPUs, what the job holds says more than what it asked for.
  const absl::StatusOr<std::string> held = HeldGres(record, builder_.gpu_gres());
  if (held.ok() && !held->empty()) fields.resources.per_job = *held;
  // Details that cannot be read must not hide the job.
  if (const auto placements = JsonPlacements(record, fields, builder_); placements.ok())
    fields.extras.placements = *placements;
  return builder_.Add(job, fields);
}

absl::StatusOr<JobTable> JsonJobsReader::Finish() && {
  ASSIGN_OR_RETURN(JsonStream::Summary summary, stream_.Finish());
  return std::move(builder_).Build(std::move(summary.skipped));
}

}  // namespace slurmlens::slurm
