#include "usage/job_index.h"

#include <algorithm>

namespace slurmlens::usage {
namespace {

bool HasTask(const Job& remainder, uint32_t task) {
  return std::ranges::any_of(remainder.task_ranges, [task](const TaskRange& range) {
    return task >= range.first && task <= range.last && (task - range.first) % range.step == 0;
  });
}

}  // namespace

JobIndex::JobIndex(std::shared_ptr<const JobTable> table) : table_(std::move(table)) {
  for (uint32_t i = 0; i < table_->jobs.size(); ++i) {
    const Job& job = table_->jobs[i];
    if (job.raw_id != job.id.number) members_.emplace_back(job.raw_id, i);
  }
  std::ranges::sort(members_);
}

std::span<const Job> JobIndex::Find(const JobId& id) const {
  const std::vector<Job>& jobs = table_->jobs;
  const auto number = [](const Job& job) { return job.id.number; };
  const std::span<const Job> family(std::ranges::lower_bound(jobs, id.number, {}, number),
                                    std::ranges::upper_bound(jobs, id.number, {}, number));
  if (id.kind == JobId::Kind::kNumber) {
    if (!family.empty()) return family;
    const auto member = std::ranges::lower_bound(members_, std::pair(id.number, 0U));
    if (member == members_.end() || member->first != id.number) return {};
    return {&jobs[member->second], 1};
  }
  const auto member = std::ranges::lower_bound(family, OrderOf(Job{.id = id}), {}, OrderOf);
  if (member != family.end() && member->id == id) return {&*member, 1};
  if (id.kind == JobId::Kind::kArrayTask) {
    for (auto last = family.rbegin(); last != family.rend() && IsRemainder(*last); ++last) {
      if (HasTask(*last, id.index)) return {&*last, 1};
    }
  }
  return {};
}

}  // namespace slurmlens::usage
