#include "usage/counting/job_index.h"

#include <algorithm>

namespace slurmlens::usage {

JobIndex::JobIndex(std::shared_ptr<const JobTable> table) : table_(std::move(table)) {
  for (uint32_t i = 0; i < table_->jobs.size(); ++i) {
    const Job& job = table_->jobs[i];
    if (job.raw_id != job.id.number) members_.emplace_back(job.raw_id, i);
  }
  std::ranges::sort(members_);
}

std::span<const Job> JobIndex::WithNumber(uint32_t number) const {
  const auto number_of = [](const Job& job) { return job.id.number; };
  return {std::ranges::lower_bound(table_->jobs, number, {}, number_of),
          std::ranges::upper_bound(table_->jobs, number, {}, number_of)};
}

const Job* JobIndex::MemberWithRawId(uint32_t raw_id) const {
  const Job* latest = nullptr;
  auto member = std::ranges::lower_bound(members_, Member(raw_id, 0));
  for (; member != members_.end() && member->first == raw_id; ++member) {
    const Job& job = table_->jobs[member->second];
    if (latest == nullptr || job.submit_time > latest->submit_time) latest = &job;
  }
  return latest;
}

std::span<const Job> JobIndex::Find(const JobId& id) const {
  const std::span<const Job> family = WithNumber(id.number);
  if (id.kind == JobId::Kind::kNumber) {
    const Job* member = family.empty() ? MemberWithRawId(id.number) : nullptr;
    return member == nullptr ? family : std::span(member, 1);
  }
  // A plain job, task 0 and component 0 of one number have the same order.
  const uint64_t order = OrderOf(Job{.id = id});
  for (auto member = std::ranges::lower_bound(family, order, {}, OrderOf);
       member != family.end() && OrderOf(*member) == order; ++member) {
    if (member->id == id) return {&*member, 1};
  }
  if (id.kind == JobId::Kind::kArrayTask) {
    for (auto last = family.rbegin(); last != family.rend() && IsRemainder(*last); ++last) {
      if (HasTask(*last, id.index)) return {&*last, 1};
    }
  }
  return {};
}

}  // namespace slurmlens::usage
