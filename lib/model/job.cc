#include "model/job.h"

namespace slurmlens {

std::string ToString(const JobId& id) {
  std::string text = std::to_string(id.number);
  if (id.kind == JobId::Kind::kNumber) return text;
  return text.append(id.kind == JobId::Kind::kArrayTask ? "_" : "+")
      .append(std::to_string(id.index));
}

uint64_t OrderOf(const Job& job) {
  return uint64_t{job.id.number} << 32 | (IsRemainder(job) ? UINT32_MAX : job.id.index);
}

}  // namespace slurmlens
