#include "base/text.h"
#include "base/utf8.h"
#include "job_ids.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

// Snakemake passes on all that `sbatch` printed, with or without --parsable.
absl::StatusOr<std::string> SubmittedId(Client& client, const Arguments& arguments) {
  const std::string given = Join(arguments.ids, " ");
  const std::vector<std::string> ids = JobIdsIn(ToText(given));
  if (ids.size() != 1)
    return Invalid("{} is not one job id; submit with sbatch --parsable", Quoted(given));
  if (Contains(ids[0], '[') && !Contains(OneJobId(ids[0]), '_'))
    return Invalid("{} is several tasks; name one, or their array", Quoted(given));
  if (!Contains(ids[0], ';')) return OneJobId(ids[0]);
  ASSIGN_OR_RETURN(const auto status, client.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
  return WithoutCluster(ids[0], status.cluster_name());
}

absl::StatusOr<v1::GetJobResponse> GetSubmitted(Client& client, const Arguments& arguments) {
  v1::GetJobRequest request;
  ASSIGN_OR_RETURN(*request.mutable_id(), SubmittedId(client, arguments));
  return client.Call<v1::GetJobResponse>(request);
}

}  // namespace

// Snakemake stops the workflow at an error, and asks again after "running". So that is also the
// word for a job whose state cannot be learnt for the moment.
absl::StatusOr<Screen> JobStatusView(Client& client, const Arguments& arguments, const Style&) {
  const absl::StatusOr<v1::GetJobResponse> reply = GetSubmitted(client, arguments);
  if (!reply.ok()) {
    if (!IsTransient(reply.status()) || arguments.json) return reply.status();
    client.Note("the job's state is not known for now: " + MessageOf(reply.status()));
    return Screen{{"running"}};
  }
  if (arguments.json) return Screen{.json = wire::ToJson(*reply)};
  const v1::Job& job = reply->job();
  if (job.has_unknown_tasks())
    return absl::FailedPreconditionError(
        fmt::format("the outcome of job {} cannot be known", job.id()));
  if (job.phase() == "SUCCEEDED") return Screen{{"success"}};
  if (job.phase() == "FAILED" || job.phase() == "CANCELLED") return Screen{{"failed"}};
  if (job.blocker().permanent())
    client.Note(fmt::format("job {} will never start: {}", job.id(), ExplanationOf(job)));
  return Screen{{"running"}};
}

}  // namespace slurmlens::cli
