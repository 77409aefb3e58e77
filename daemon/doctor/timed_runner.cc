#include "doctor/timed_runner.h"

#include "base/text.h"

namespace slurmlens::doctor {

absl::Status TimedRunner::Run(const collect::Command& command, const collect::OutputSink& sink) {
  const auto left =
      std::chrono::floor<std::chrono::seconds>(deadline_ - std::chrono::steady_clock::now());
  collect::ProcessSettings settings = settings_;
  settings.timeout = std::min<Duration>(settings.timeout, left);
  absl::Status status =
      left.count() > 0 ? collect::ProcessRunner(settings).Run(command, sink)
                       : absl::DeadlineExceededError("no time was left for " + command.program);
  using Asks = CommandRun::Asks;
  const Asks asks = Contains(command.arguments, "--version") ? Asks::kNobody
                    : command.program.starts_with("sacct")   ? Asks::kSlurmdbd
                                                             : Asks::kController;
  const MutexLock lock(mutex_);
  runs_.push_back({asks, command.recording, status});
  return status;
}

std::vector<CommandRun> TimedRunner::runs() const {
  const MutexLock lock(mutex_);
  return runs_;
}

}  // namespace slurmlens::doctor
