#include <absl/container/flat_hash_map.h>

#include "jobs/steps.h"

namespace slurmlens::jobs {
namespace {

bool IsCancelledByUnknown(const Job& job) {
  return job.phase == Phase::kCancelled && !job.extras->cancelled_by;
}

}  // namespace

bool LacksWhoCancelled(const Resolved& resolved) {
  return std::ranges::any_of(resolved.records, IsCancelledByUnknown);
}

void CopyWhoCancelled(std::span<const Job> known, Resolved& resolved) {
  absl::flat_hash_map<uint32_t, const Job*> by_raw_id;
  for (const Job& job : known) {
    if (job.extras->cancelled_by) by_raw_id[job.raw_id] = &job;
  }
  if (by_raw_id.empty()) return;
  std::vector<Job> records(resolved.records.begin(), resolved.records.end());
  for (Job& job : records) {
    const auto found = by_raw_id.find(job.raw_id);
    // An earlier run may have been cancelled too, and then requeued.
    if (found != by_raw_id.end() && IsCancelledByUnknown(job) &&
        found->second->end_time >= job.submit_time)
      resolved.own_extras.Edit(job.extras).cancelled_by = found->second->extras->cancelled_by;
  }
  resolved.records = resolved.own_records = std::move(records);
}

}  // namespace slurmlens::jobs
