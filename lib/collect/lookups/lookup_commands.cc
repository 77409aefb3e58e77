#include "collect/lookups/lookup_commands.h"

#include "model/jobs/job_id.h"
#include "slurm/commands/errors.h"
#include "slurm/commands/job_states.h"
#include "slurm/commands/placements.h"
#include "slurm/commands/sacct.h"
#include "slurm/commands/sprio.h"
#include "slurm/commands/squeue.h"
#include "slurm/commands/statistics.h"
#include "slurm/commands/steps.h"
#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

// A miss must mean that Slurm said so, and a record that was skipped may be the one asked for.
absl::Status SetJobs(JobTable table, LookupResult& result) {
  const Skipped skipped = table.skipped;
  result.jobs.emplace(std::make_shared<const JobTable>(std::move(table)));
  return skipped.count == 0 ? absl::OkStatus() : absl::DataLossError(skipped.first_error);
}

template <bool kOfUsers>
absl::Status AskQueue(CommandRunner& runner, const LookupSettings& settings, const std::string& ids,
                      LookupResult& result) {
  Command command = SqueueCommand(settings.release);
  command.arguments.push_back((kOfUsers ? "--user=" : "--jobs=") + ids);
  ASSIGN_OR_RETURN(JobTable table, runner.Read<slurm::SqueueReader>(command, settings.gpu_gres));
  return SetJobs(std::move(table), result);
}

absl::Status AskAccounting(CommandRunner& runner, const LookupSettings& settings,
                           const std::string& ids, LookupResult& result) {
  Command command = SacctCommand(settings.release);
  command.arguments.push_back("--jobs=" + ids);
  absl::StatusOr<slurm::AccountedJobs> accounted =
      runner.Read(command, [&](std::string_view output) {
        return slurm::ParseSacct(output, {settings.gpu_gres, settings.release});
      });
  if (slurm::MeansNoAccounting(MessageOf(accounted.status())))
    return absl::NotFoundError("there is no accounting");
  RETURN_IF_ERROR(accounted.status());
  result.steps = std::move(accounted->steps);
  return SetJobs(std::move(accounted->jobs), result);
}

absl::Status AskSteps(CommandRunner& runner, const LookupSettings&, const std::string& id,
                      LookupResult& result) {
  Command command = StepsCommand();
  command.arguments.push_back("--jobs=" + id);
  ASSIGN_OR_RETURN(result.steps, runner.Read(command, slurm::ParseSteps));
  return absl::OkStatus();
}

absl::Status AskPlacements(CommandRunner& runner, const LookupSettings& settings,
                           const std::string& id, LookupResult& result) {
  ASSIGN_OR_RETURN(result.placements,
                   runner.Read<slurm::PlacementReader>(PlacementsCommand(id), settings.gpu_gres));
  return absl::OkStatus();
}

absl::Status AskPriorities(CommandRunner& runner, const LookupSettings&, const std::string&,
                           LookupResult& result) {
  ASSIGN_OR_RETURN(result.priorities, runner.Read(PrioritiesCommand(), slurm::ParseSprio));
  return absl::OkStatus();
}

absl::Status AskFairShares(CommandRunner& runner, const LookupSettings&, const std::string&,
                           LookupResult& result) {
  ASSIGN_OR_RETURN(result.fair_shares, runner.Read(SshareCommand(), slurm::ParseSshare));
  return absl::OkStatus();
}

std::string IdsOf(const std::vector<LookupKey>& batch) {
  std::string ids;
  for (const LookupKey& key : batch) {
    if (key.kind != LookupKey::Kind::kUserQueue && !CanLookUp(key.number)) continue;
    ids += fmt::format("{}{}", ids.empty() ? "" : ",", key.number);
    if (key.task != LookupKey::kAllTasks) ids += fmt::format("_{}", key.task);
  }
  return ids;
}

}  // namespace

bool CanLookUp(uint32_t number) { return number <= kLargestIdForCommands; }

Command SacctCommand(int release) {
  // Only --duplicates shows when a requeued job was first submitted, and a job that a federation
  // started elsewhere.
  return {"sacct",
          {"--local", "--duplicates", "--parsable2", "--delimiter=" + FreshSeparator(),
           "--format=" + slurm::SacctFormat(release)},
          "sacct.txt"};
}

Command StepsCommand() {
  return {"squeue",
          {"--all", "--local", "--steps", "--Format=" + slurm::StepsFormat(FreshSeparator())},
          "squeue-steps.txt"};
}

Command PrioritiesCommand() {
  return {"sprio", {"--local", fmt::format("--format={}", slurm::kSprioFormat)}, "sprio.txt"};
}

Command PlacementsCommand(const std::string& id) {
  Command command{"scontrol", {"--all", "--details", "show", "job"}, "scontrol-jobs.txt"};
  if (!id.empty()) command.arguments.push_back(id);
  return command;
}

LookupResult RunLookup(CommandRunner& runner, const std::vector<LookupKey>& batch,
                       const LookupSettings& settings) {
  constexpr std::array kAskers = {AskQueue<false>, AskQueue<true>, AskAccounting, AskSteps,
                                  AskPlacements,   AskPriorities,  AskFairShares};
  const std::string ids = IdsOf(batch);
  LookupResult result;
  if (ids.empty()) return result;
  result.status = CatchExceptions("a lookup", [&] {
    return kAskers[static_cast<size_t>(batch[0].kind)](runner, settings, ids, result);
  });
  if (slurm::MeansUnknownJob(MessageOf(result.status))) result.status = absl::OkStatus();
  return result;
}

LookupResult RunStateLookup(CommandRunner& runner, const std::vector<LookupKey>& batch) {
  const Command command{
      "squeue",
      {"--only-job-state", "--local", "--states=all", "--noheader",
       fmt::format("--format={}", slurm::kJobStatesFormat), "--jobs=" + IdsOf(batch)}};
  LookupResult result;
  result.status = CatchExceptions("a poll", [&]() -> absl::Status {
    ASSIGN_OR_RETURN(JobTable table, runner.Read(command, slurm::ParseJobStates));
    return SetJobs(std::move(table), result);
  });
  if (slurm::MeansUnknownJob(MessageOf(result.status))) result.status = absl::OkStatus();
  return result;
}

}  // namespace slurmlens::collect
