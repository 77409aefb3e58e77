// A record is of an older job if it has another owner, or ended before the latest job was first
// submitted. The work is in finding that time, because a requeue moves a task's submit time on.

#include "usage/descriptions/latest_job.h"

#include <algorithm>

namespace slurmlens::usage {
namespace {

// How long before a requeue the array's other tasks may have ended, where nothing else tells.
constexpr uint64_t kMaxSecondsBeforeRequeue = 30 * 24 * 3600;

// The last time at which the record is known to have existed.
UnixTime LastTimeOf(const Job& job) {
  return job.end_time.value_or(job.submit_time.value_or(UINT32_MAX));
}

UnixTime FirstTimeOf(const Job& job) {
  return job.extras->first_submit_time.value_or(job.submit_time.value_or(UINT32_MAX));
}

bool CanBeOfOneJob(const Job& a, const Job& b) {
  const bool same_kind = IsInArray(a) ? IsInArray(b) : a.id.kind == b.id.kind && !IsInArray(b);
  return same_kind && HaveOneOwner(a, b);
}

// One record of the latest job that had this number. The last task of an array to start takes the
// array's number as its raw id, so every job that has ended has a record with that raw id.
const Job* OneOfLatest(const JobIndex& accounting, uint32_t number) {
  const Job* own = accounting.MemberWithRawId(number);
  const Job* newest = own;
  for (const Job& job : accounting.WithNumber(number)) {
    if (job.raw_id == number && (own == nullptr || job.submit_time > own->submit_time)) own = &job;
    if (newest == nullptr || job.submit_time > newest->submit_time) newest = &job;
  }
  const bool is_of_newest =
      own != nullptr && own->id.number == newest->id.number && CanBeOfOneJob(*own, *newest);
  return is_of_newest ? own : newest;
}

UnixTime FirstSubmitTime(std::span<const Job> known, std::span<const Job> accounted) {
  UnixTime first = UINT32_MAX;
  bool is_first_run = false;
  for (const Job& job : known) {
    if (job.restart_count == 0U && job.submit_time) return *job.submit_time;
    first = std::min(first, FirstTimeOf(job));
    is_first_run |= job.extras->first_submit_time || !job.restart_count;
  }
  UnixTime earliest = first;
  const Job* last_before = nullptr;
  for (const Job& job : accounted) {
    if (!CanBeOfOneJob(known[0], job)) continue;
    if (LastTimeOf(job) >= first) {
      earliest = std::min(earliest, FirstTimeOf(job));
    } else if (job.name == known[0].name &&
               (last_before == nullptr || LastTimeOf(job) > LastTimeOf(*last_before))) {
      last_before = &job;
    }
  }
  // All that is known was requeued, and accounting has no earlier run of it, as in a recording
  // made without --duplicates. Then the tasks that ended last before the requeue are its own.
  if (!is_first_run && earliest == first && last_before != nullptr &&
      LastTimeOf(*last_before) + kMaxSecondsBeforeRequeue >= first) {
    return FirstTimeOf(*last_before);
  }
  return earliest == UINT32_MAX ? 0 : earliest;
}

}  // namespace

std::vector<Job> FindLatest(const JobIndex& accounting, const JobId& id,
                            std::span<const Job> known) {
  const bool is_whole = id.kind == JobId::Kind::kNumber;
  if (known.empty()) {
    const Job* one = OneOfLatest(accounting, id.number);
    if (one == nullptr) return {};
    // The number is the raw id of another job's task or component.
    if (one->id.number != id.number) return is_whole ? std::vector{*one} : std::vector<Job>();
    known = {one, 1};
  }
  const std::span<const Job> accounted = accounting.WithNumber(id.number);
  const UnixTime first = FirstSubmitTime(known, accounted);
  std::vector<Job> records;
  for (const Job& job : accounted) {
    const bool is_named =
        is_whole || job.id == id || (id.kind == JobId::Kind::kArrayTask && HasTask(job, id.index));
    if (!is_named || !CanBeOfOneJob(known[0], job) || LastTimeOf(job) < first) continue;
    records.push_back(job);
    // A task's own record comes before a remainder that still lists it.
    if (!is_whole) break;
  }
  return records;
}

}  // namespace slurmlens::usage
