#include "api/answers.h"
#include "api/freshness.h"
#include "api/job_messages.h"
#include "slurm/job_id.h"

namespace slurmlens::api {

absl::StatusOr<v1::GetJobResponse> GetJob(const Context& context,
                                          const v1::GetJobRequest& request) {
  const absl::StatusOr<JobId> id = slurm::ParseJobId(request.id());
  RETURN_IF_ERROR(Within("id", id.status()));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  const std::span<const Job> records = queue->index.Find(*id);
  if (records.empty() && !context.visibility.has_all_jobs()) {
    return absl::PermissionDeniedError("the daemon's account cannot see other users' jobs");
  }
  if (records.empty() || !context.visibility.Sees(records[0])) {
    return absl::NotFoundError(fmt::format("job {} is not in the queue", ToString(*id)));
  }
  v1::GetJobResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  Fill(context, usage::Describe(*id, records),
       context.snapshot().health(SourceId::kJobs).collected->wall, *response.mutable_job());
  return response;
}

}  // namespace slurmlens::api
