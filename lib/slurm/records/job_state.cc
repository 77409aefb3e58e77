#include "slurm/records/job_state.h"

#include <absl/container/flat_hash_set.h>

#include "base/text.h"

namespace slurmlens::slurm {
namespace {

// Slurm stores its own codes where a wait status belongs, so their low bits read as a signal.
constexpr uint8_t kLargestSignal = 64;
constexpr uint8_t kCodeOfFailure = 1;
constexpr uint8_t kCodeOfLogNotOpened = 4021 & 0x7f;
constexpr uint8_t kCodeOfOutOfMemory = 253 & 0x7f;

bool IsSignal(const Job& job, const ExitStatus& status) {
  if (!MayBeSignal(status)) return false;
  if (status.signal != kCodeOfFailure) return true;
  // SIGHUP can have ended only a job that ran, and whose state names no other cause.
  return !job.nodes.empty() && job.reason != "SystemFailure" &&
         (job.state == "FAILED" || job.state == "CANCELLED");
}

Cause CauseOfFailure(const Job& job, const ExitStatus& status) {
  if (job.state == "OUT_OF_MEMORY" || status.signal == kCodeOfOutOfMemory)
    return Cause::kOutOfMemory;
  if (job.state == "NODE_FAIL") return Cause::kNodeFailure;
  if (status.signal == kCodeOfLogNotOpened) return Cause::kLogNotOpened;
  return status.is_own_code ? Cause::kLaunchFailure : Cause::kNone;
}

// Slurm keeps the plan that it made before a hold.
void DropPlan(Job& job, CompactArena& arena) {
  job.start_time.reset();
  job.end_time.reset();
  if (!job.extras->scheduled_nodes.empty()) arena.Edit(job.extras).scheduled_nodes = {};
}

}  // namespace

bool MayBeSignal(const ExitStatus& status) {
  return !status.is_own_code && status.signal <= kLargestSignal &&
         status.signal != kCodeOfLogNotOpened;
}

void SetReasonClass(Job& job, CompactArena& arena) {
  // `squeue` folds waiting tasks back into their array's row, and adds their reasons after commas.
  // It does not say which tasks have which, so the row is eligible only if all are.
  const std::vector<std::string_view> reasons =
      IsRemainder(job) ? Split(job.reason, ",") : std::vector<std::string_view>();
  job.reason_class = ClassOfReason(reasons.empty() ? job.reason : reasons[0]);
  const bool has_free_text = job.reason.view().find_first_of(" :") != std::string_view::npos;
  for (const std::string_view reason : reasons) {
    const ReasonClass of_task = ClassOfReason(reason);
    // Free text has commas too, and its pieces have no class.
    if (of_task == job.reason_class || (of_task == ReasonClass::kOther && has_free_text)) continue;
    job.has_mixed_reasons = true;
    if (job.reason_class == ReasonClass::kEligible || of_task == ReasonClass::kHeld)
      job.reason_class = of_task;
  }
  if (job.phase != Phase::kPending) return;
  // A hold is a priority of 0. The reason may not show it yet.
  const bool is_held = IsHeldState(job.state) || job.priority == 0U;
  if (IsHeldState(job.state) || (is_held && job.reason_class == ReasonClass::kEligible))
    job.reason_class = ReasonClass::kHeld;
  if (is_held || job.reason_class == ReasonClass::kHeld) DropPlan(job, arena);
}

void HoldComponentsTogether(std::span<Job> jobs, CompactArena& arena) {
  absl::flat_hash_set<uint32_t> held;
  const auto waits = [](const Job& job) {
    return job.id.kind == JobId::Kind::kComponent && job.phase == Phase::kPending;
  };
  for (const Job& job : jobs) {
    if (waits(job) && job.reason_class == ReasonClass::kHeld) held.insert(job.id.number);
  }
  if (held.empty()) return;
  for (Job& job : jobs) {
    if (!waits(job) || !held.contains(job.id.number)) continue;
    if (job.reason_class == ReasonClass::kEligible) job.reason_class = ReasonClass::kHeld;
    DropPlan(job, arena);
  }
}

void SetOutcome(Job& job, std::optional<ExitStatus> exit_status) {
  if (job.state == "REVOKED") job.cause = Cause::kStartedElsewhere;
  // Before a final phase the end is a projection, and the exit code may be an earlier run's.
  if (!IsFinal(job.phase)) {
    // Without a time limit Slurm projects a year.
    if ((job.time_limit_seconds || HasReleased(job.state)) && job.cause == Cause::kNone)
      job.expected_end_time = job.end_time;
    job.end_time.reset();
    return;
  }
  // Slurm gives a job that was cancelled while pending its end time as a start time.
  if (job.nodes.empty()) job.start_time.reset();
  if (job.phase == Phase::kFailed)
    job.cause = CauseOfFailure(job, exit_status.value_or(ExitStatus{}));
  if (!exit_status) return;
  job.exit_code = exit_status->code;
  if (job.cause == Cause::kNone && IsSignal(job, *exit_status)) {
    job.signal = exit_status->signal;
  } else if (job.reason.starts_with("RaisedSignal")) {
    job.reason = {};
  }
}

}  // namespace slurmlens::slurm
