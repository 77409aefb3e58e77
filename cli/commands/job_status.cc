#include "commands/commands.h"
#include "input/job_ids.h"

namespace slurmlens::cli {
namespace {

// Snakemake passes on all that `sbatch` printed, with or without --parsable.
absl::StatusOr<std::string> SubmittedId(Client& client, const Words& words) {
  const std::string given = Join(words, " ");
  const std::vector<std::string> ids = JobIdsIn(ToText(given));
  if (ids.size() != 1)
    return Invalid("{} is not one job id; submit with sbatch --parsable", Quoted(given));
  if (Contains(ids[0], '[') && !Contains(OneJobId(ids[0]), '_'))
    return Invalid("{} is several tasks; name one, or their array", Quoted(given));
  if (!Contains(ids[0], ';')) return OneJobId(ids[0]);
  ASSIGN_OR_RETURN(const auto status, client.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
  return WithoutCluster(ids[0], status.cluster_name());
}

absl::StatusOr<v1::GetJobResponse> GetSubmitted(Client& client, const Words& words) {
  v1::GetJobRequest request;
  ASSIGN_OR_RETURN(*request.mutable_id(), SubmittedId(client, words));
  return client.Call<v1::GetJobResponse>(request);
}

class JobStatusView : public View {
  Flags flags() override {
    return {{"ID", "TEXT", "As sbatch prints it", &ids_, FlagRules{FlagRules::kOneOrMore}}};
  }

  // Snakemake stops the workflow at an error, and asks again after "running". So that is also the
  // word for a job whose state cannot be learnt for the moment.
  absl::StatusOr<Screen> Draw(Client& client, const Style&) const override {
    const absl::StatusOr<v1::GetJobResponse> reply = GetSubmitted(client, ids_);
    if (!reply.ok()) {
      if (!IsTransient(reply.status()) || output.json) return reply.status();
      client.Note("the job's state is not known for now: " + MessageOf(reply.status()));
      return Screen{{"running"}};
    }
    if (output.json) return Screen::OfJson(*reply);
    const v1::Job& job = reply->job();
    if (job.has_unknown_tasks())
      return absl::FailedPreconditionError(
          fmt::format("the outcome of job {} cannot be known", job.id()));
    if (job.phase() == "SUCCEEDED") return Screen{{"success"}};
    if (IsFailure(job.phase())) return Screen{{"failed"}};
    if (job.blocker().permanent())
      client.Note(fmt::format("job {} will never start: {}", job.id(), ExplanationOf(job)));
    return Screen{{"running"}};
  }

  Words ids_;
};

}  // namespace

std::unique_ptr<Command> MakeJobStatus() { return std::make_unique<JobStatusView>(); }

}  // namespace slurmlens::cli
