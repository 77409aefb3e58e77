#include "model/jobs/job.h"

#include <algorithm>

namespace slurmlens {

std::string ToString(const JobId& id) {
  std::string text = std::to_string(id.number);
  if (id.kind == JobId::Kind::kNumber) return text;
  return text.append(id.kind == JobId::Kind::kArrayTask ? "_" : "+")
      .append(std::to_string(id.index));
}

bool HasTask(const Job& remainder, uint32_t task) {
  return HasTask(remainder.extras->task_ranges, task);
}

std::optional<uint32_t> RunSeconds(const Job& job, UnixTime now) {
  if (job.extras->run_seconds) return job.extras->run_seconds;
  if (!job.start_time || (job.phase != Phase::kRunning && !IsFinal(job.phase))) return std::nullopt;
  std::optional<int64_t> end = job.end_time.get();
  if (job.phase == Phase::kRunning) {
    end = now;
    if (job.expected_end_time && HasReleased(job.state)) {
      end = *job.expected_end_time;
    } else if (job.expected_end_time && job.time_limit_seconds) {
      // Slurm moves the end on by the time that the job was suspended.
      *end -= std::max<int64_t>(
          int64_t{*job.expected_end_time} - *job.start_time - *job.time_limit_seconds, 0);
    }
  }
  if (!end) return std::nullopt;
  return std::max<int64_t>(*end - *job.start_time, 0);
}

std::optional<uint32_t> WaitSeconds(const Job& job) {
  if (!job.eligible_time || !job.start_time || job.phase == Phase::kPending) return std::nullopt;
  return *job.start_time - std::min(*job.eligible_time, *job.start_time);
}

bool HaveOneOwner(const Job& a, const Job& b) {
  if (a.uid && b.uid) return a.uid == b.uid;
  // A uid that stands in for a name cannot be compared with a name.
  return a.user == b.user || !HasUserName(a) || !HasUserName(b);
}

JobId NextTaskOf(const Job& job) {
  if (!IsRemainder(job) || job.extras->task_ranges.empty()) return job.id;
  return {job.id.number, JobId::Kind::kArrayTask,
          std::ranges::min(job.extras->task_ranges, {}, &TaskRange::first).first};
}

bool IsFreeToStart(const Job& job) {
  return job.phase == Phase::kPending && job.reason_class != ReasonClass::kHeld &&
         job.reason_class != ReasonClass::kDependency &&
         job.reason_class != ReasonClass::kBeginTime && job.reason != "JobArrayTaskLimit";
}

bool HasUserName(const Job& job) {
  return !job.user.empty() && (!job.uid || job.user != std::to_string(*job.uid));
}

uint64_t OrderOf(const Job& job) {
  return uint64_t{job.id.number} << 32 | (IsRemainder(job) ? UINT32_MAX : job.id.index);
}

}  // namespace slurmlens
