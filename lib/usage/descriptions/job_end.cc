#include "usage/descriptions/job_end.h"

#include <fmt/core.h>

#include "usage/descriptions/explanation.h"

namespace slurmlens::usage {
namespace {

// Slurm counts limits in whole minutes.
constexpr uint32_t kSlackSeconds = 60;

std::string RunTimeOf(const Job& job) { return FormatSeconds(RunSeconds(job, 0).value_or(0)); }

std::string TextOfExit(const auto& ended) {
  const int code = ended.exit_code.value_or(0);
  if (ended.exit_code_uncertain) return fmt::format("exit code {} or {}", code, code + 128);
  if (code != 0) return fmt::format("exit code {}", code);
  return ended.signal > 0 ? fmt::format("signal {}", int{*ended.signal}) : "";
}

// Empty if it is not known.
std::string_view FailedNode(const Job& job) {
  return job.nodes.size() == 1 ? job.nodes[0] : job.extras->failed_node;
}

std::string ExplainCause(const Job& job) {
  if (job.state == "PREEMPTED") return "It was preempted.";
  if (job.cause == Cause::kNodeFailure && !FailedNode(job).empty())
    return fmt::format("Its node {} failed.", FailedNode(job));
  return std::string(Explain(job.cause));
}

}  // namespace

std::optional<bool> ReachedTimeLimit(const Job& job) {
  const std::optional<uint32_t> ran = job.state == "TIMEOUT" ? RunSeconds(job, 0) : std::nullopt;
  if (!ran) return std::nullopt;
  return job.time_limit_seconds && uint64_t{*ran} + kSlackSeconds > *job.time_limit_seconds;
}

std::string ExitText(const Job& job) { return TextOfExit(job); }
std::string ExitText(const Step& step) { return TextOfExit(step); }

std::string CancelledBy(const Job& job) {
  const std::optional<uint32_t> uid = job.extras->cancelled_by;
  if (!uid) return "";
  if (job.uid == uid) return std::string(job.user);
  return *uid == 0 ? "root" : std::to_string(*uid);
}

std::string ExplainEnd(const Job& job) {
  if (job.cause != Cause::kNone || ReachedTimeLimit(job) != false) return ExplainCause(job);
  return fmt::format(
      "Slurm stopped it after {}, before any time limit of its own. That happens when a group's "
      "budget is spent, or the job's reservation ends.",
      RunTimeOf(job));
}

std::string EndCause(const Job& job) {
  if (!IsFailure(job.phase)) return "";
  if (std::string cause = ExplainCause(job); !cause.empty()) return cause;
  if (const std::optional<bool> reached = ReachedTimeLimit(job)) {
    return *reached ? "time limit of " + FormatSeconds(*job.time_limit_seconds)
                    : fmt::format("stopped after {}, as for a spent budget", RunTimeOf(job));
  }
  if (job.state == "CANCELLED") {
    const std::string by = job.extras->cancelled_by ? "by " + CancelledBy(job) : "";
    return job.start_time ? by : by + (by.empty() ? "" : ", ") + "before its start";
  }
  const std::string exit = ExitText(job);
  return exit.empty() ? std::string(job.reason) : exit;
}

std::string DescribeRequeue(const Job& run) {
  if (run.state == "PREEMPTED") return "was preempted and requeued";
  if (run.state == "NODE_FAIL") {
    return FailedNode(run).empty()
               ? "was requeued when one of its nodes failed"
               : fmt::format("was requeued when its node {} failed", FailedNode(run));
  }
  if (!IsFinal(run.phase) || run.state == "REQUEUED") return "was requeued";
  return fmt::format("was requeued after it had ended as {}", run.state);
}

}  // namespace slurmlens::usage
