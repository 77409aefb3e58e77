#include "collect/process/replay_runner.h"

#include <unistd.h>

#include "base/text.h"
#include "collect/process/process_runner.h"
#include "slurm/commands/sacct.h"
#include "slurm/commands/squeue.h"
#include "system/files.h"

namespace slurmlens::collect {

absl::Status ReplayRunner::Run(const Command& command, const OutputSink& sink) {
  if (command.program == "id") return RunId(command, sink);
  if (!command.ended_in) return StreamFile(NameOutput(command), sink);
  ASSIGN_OR_RETURN(const std::string recording, ReadTextFile(NameOutput(command)));
  return Annotate(NameOutput(command), slurm::SelectEndedJobs(recording, *command.ended_in, sink));
}

// The recording of `id` has a line "user: groups" for each user. Their uids are those of their
// jobs, and anyone else is a user of this machine.
absl::Status ReplayRunner::RunId(const Command& command, const OutputSink& sink) {
  const std::string& user = command.arguments.back();
  if (command.arguments[0] == "-G" || user.starts_with('+')) {
    ASSIGN_OR_RETURN(const std::string recording, ReadTextFile(NameOutput(command)));
    for (const std::string_view line : Split(recording, "\r\n")) {
      if (Cut(line, ':').first != user) continue;
      sink(fmt::format("{}\n", Cut(line, ':').second));
      return absl::OkStatus();
    }
    return Unavailable("id: no such user");
  }
  if (const auto queue = Read<slurm::SqueueReader>(SqueueCommand(0), {}); queue.ok()) {
    for (const Job& job : queue->jobs) {
      if (job.user != user || !job.uid) continue;
      sink(fmt::format("{}\n", command.arguments[0] == "-u" ? std::to_string(*job.uid) : user));
      return absl::OkStatus();
    }
  }
  return ProcessRunner({}).Run(command, sink);
}

// A recording was made soon after the last thing that it shows.
UnixTime ReplayRunner::TimeOf(const JobTable& queue, UnixTime now) const {
  UnixTime last = 0;
  for (const Job& job : queue.jobs) {
    const UnixTime started = job.phase == Phase::kPending ? 0 : job.start_time.value_or(0);
    last = std::max({last, job.submit_time.value_or(0), started, job.end_time.value_or(0)});
  }
  return last == 0 || last >= now ? now : last + 1;
}

// A folder without a configuration serves its nodes, which are about no user.
bool ReplayRunner::IsPublic(const Command& command) const {
  return command.program == "sinfo" &&
         access((folder_ + "/scontrol-config.txt").c_str(), F_OK) != 0 && errno == ENOENT;
}

}  // namespace slurmlens::collect
