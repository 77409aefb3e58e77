#include "collect/lookup_commands.h"

#include "base/text.h"
#include "collect/slurm_sources.h"
#include "slurm/placements.h"
#include "slurm/sacct.h"
#include "slurm/squeue.h"
#include "slurm/steps.h"

namespace slurmlens::collect {
namespace {

bool Says(const absl::Status& status, std::string_view words) {
  return MessageOf(status).find(words) != words.npos;
}

// A miss must mean that Slurm said so, and a record that was skipped may be the one asked for.
absl::Status SetJobs(JobTable table, Finding& finding) {
  const Skipped skipped = table.skipped;
  finding.jobs.emplace(std::make_shared<const JobTable>(std::move(table)));
  return skipped.count == 0 ? absl::OkStatus() : absl::DataLossError(skipped.first_error);
}

absl::Status AskQueue(CommandRunner& runner, const std::string& ids, Finding& finding) {
  Command command = SqueueCommand();
  command.arguments.push_back("--jobs=" + ids);
  ASSIGN_OR_RETURN(JobTable table, runner.Read<slurm::SqueueReader>(command));
  return SetJobs(std::move(table), finding);
}

absl::Status AskAccounting(CommandRunner& runner, const std::string& ids, Finding& finding) {
  const absl::StatusOr<std::string> output =
      runner.Capture({"sacct",
                      {"--local", "--parsable2", "--delimiter=" + FreshSeparator(),
                       fmt::format("--format={}", slurm::kSacctFormat), "--jobs=" + ids},
                      "sacct.txt"});
  if (Says(output.status(), "storage is disabled"))
    return absl::NotFoundError("there is no accounting");
  RETURN_IF_ERROR(output.status());
  ASSIGN_OR_RETURN(slurm::AccountedJobs accounted, slurm::ParseSacct(*output));
  finding.steps = std::move(accounted.steps);
  return SetJobs(std::move(accounted.jobs), finding);
}

absl::Status AskSteps(CommandRunner& runner, const std::string& id, Finding& finding) {
  ASSIGN_OR_RETURN(
      const std::string output,
      runner.Capture({"squeue",
                      {"--all", "--local", "--steps",
                       "--Format=" + slurm::StepsFormat(FreshSeparator()), "--jobs=" + id},
                      "squeue-steps.txt"}));
  ASSIGN_OR_RETURN(finding.steps, slurm::ParseSteps(output));
  return absl::OkStatus();
}

absl::Status AskPlacements(CommandRunner& runner, const std::string& id, Finding& finding) {
  ASSIGN_OR_RETURN(
      const std::string output,
      runner.Capture({"scontrol", {"--all", "--details", "show", "job", id}, "scontrol-jobs.txt"}));
  ASSIGN_OR_RETURN(finding.placements, slurm::ParsePlacements(output));
  return absl::OkStatus();
}

}  // namespace

Finding RunLookup(CommandRunner& runner, const std::vector<Question>& batch) {
  constexpr std::array kAskers = {AskQueue, AskAccounting, AskSteps, AskPlacements};
  std::string ids;
  for (const Question& question : batch)
    ids += fmt::format("{}{}", ids.empty() ? "" : ",", question.number);
  Finding finding;
  finding.status = kAskers[static_cast<size_t>(batch[0].kind)](runner, ids, finding);
  // Asked for one unknown job, the controller's commands fail. Asked for several, they do not.
  if (Says(finding.status, "Invalid job id specified")) finding.status = absl::OkStatus();
  return finding;
}

}  // namespace slurmlens::collect
