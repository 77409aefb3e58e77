#include "model/job.h"

#include <algorithm>

namespace slurmlens {

std::string ToString(const JobId& id) {
  std::string text = std::to_string(id.number);
  if (id.kind == JobId::Kind::kNumber) return text;
  return text.append(id.kind == JobId::Kind::kArrayTask ? "_" : "+")
      .append(std::to_string(id.index));
}

bool HasTask(const Job& remainder, uint32_t task) {
  return std::ranges::any_of(remainder.extras->task_ranges, [task](const TaskRange& range) {
    return task >= range.first && task <= range.last && (task - range.first) % range.step == 0;
  });
}

bool HaveOneOwner(const Job& a, const Job& b) {
  if (a.uid && b.uid) return a.uid == b.uid;
  // A uid that stands in for a name cannot be compared with a name.
  return a.user == b.user || !HasUserName(a) || !HasUserName(b);
}

bool HasUserName(const Job& job) {
  return !job.user.empty() && (!job.uid || job.user != std::to_string(*job.uid));
}

uint64_t OrderOf(const Job& job) {
  return uint64_t{job.id.number} << 32 | (IsRemainder(job) ? UINT32_MAX : job.id.index);
}

}  // namespace slurmlens
