#include "model/jobs/job_run.h"

namespace slurmlens {

RunOutcome OutcomeOf(const Job& run) {
  constexpr std::pair<std::string_view, RunOutcome> kByState[] = {
      {"TIMEOUT", RunOutcome::kTimedOut},
      {"DEADLINE", RunOutcome::kTimedOut},
      {"PREEMPTED", RunOutcome::kPreempted},
      {"NODE_FAIL", RunOutcome::kNodeFailed},
      {"BOOT_FAIL", RunOutcome::kNodeFailed}};
  if (run.phase == Phase::kSucceeded) return RunOutcome::kSucceeded;
  if (!IsFinal(run.phase))
    return run.phase == Phase::kUnknown ? RunOutcome::kUnknown : RunOutcome::kRunning;
  for (const auto& [state, outcome] : kByState) {
    if (run.state == state) return outcome;
  }
  return run.phase == Phase::kCancelled ? RunOutcome::kCancelled : RunOutcome::kFailed;
}

}  // namespace slurmlens
