#include "usage/descriptions/array_end.h"

namespace slurmlens::usage {
namespace {

constexpr size_t kLeastSucceededTasks = 3;
// Slurm needs a moment to clear a node and launch the next task.
constexpr uint64_t kSecondsBetweenTasks = 5;

struct UnfinishedTasks {
  std::vector<const Job*> running;
  uint64_t waiting = 0;
  uint64_t time_limit = 0;  // The longest of a waiting one.
};

std::optional<UnfinishedTasks> UnfinishedOf(Members members) {
  UnfinishedTasks tasks;
  for (const Job* member : members) {
    if (IsFinal(member->phase)) continue;
    if (!member->time_limit_seconds) return std::nullopt;
    if (member->phase == Phase::kRunning && member->expected_end_time) {
      tasks.running.push_back(member);
      continue;
    }
    if (member->phase != Phase::kPending || member->task_list_cut ||
        member->reason_class == ReasonClass::kHeld ||
        member->reason_class == ReasonClass::kDependency)
      return std::nullopt;
    tasks.waiting += member->tasks;
    tasks.time_limit = std::max<uint64_t>(tasks.time_limit, *member->time_limit_seconds);
  }
  return tasks;
}

std::optional<UnixTime> IfItIsATime(uint64_t time) {
  return time < UINT32_MAX ? std::optional<UnixTime>(time) : std::nullopt;
}

// `ends` are those of the running tasks.
std::optional<UnixTime> EndAfter(std::vector<uint64_t> ends, uint64_t waiting, uint64_t seconds) {
  if (ends.empty()) return std::nullopt;
  std::ranges::sort(ends);
  if (waiting == 0) return IfItIsATime(ends.back());
  const uint64_t last = waiting - 1;
  return IfItIsATime(
      std::max(ends.back(), ends[last % ends.size()] + (last / ends.size() + 1) * seconds));
}

std::optional<uint32_t> UsualRunSeconds(Members members) {
  std::vector<uint32_t> all;
  for (const Job* member : members) {
    if (member->phase != Phase::kSucceeded) continue;
    if (const std::optional<uint32_t> seconds = RunSeconds(*member, 0)) all.push_back(*seconds);
  }
  if (all.size() < kLeastSucceededTasks) return std::nullopt;
  const auto ninth_tenth = all.begin() + std::ssize(all) * 9 / 10;
  std::ranges::nth_element(all, ninth_tenth);
  return *ninth_tenth;
}

}  // namespace

std::optional<UnixTime> EndAtTimeLimits(Members members) {
  const std::optional<UnfinishedTasks> tasks = UnfinishedOf(members);
  if (!tasks) return std::nullopt;
  std::vector<uint64_t> ends;
  for (const Job* task : tasks->running) ends.push_back(*task->expected_end_time);
  return EndAfter(std::move(ends), tasks->waiting, tasks->time_limit);
}

std::optional<UnixTime> LikelyEndOfTasks(Members members, UnixTime now,
                                         std::optional<ArrayStart> start) {
  const std::optional<UnfinishedTasks> tasks = UnfinishedOf(members);
  if (!tasks) return std::nullopt;
  const uint64_t usual = UsualRunSeconds(members).value_or(UINT32_MAX) + kSecondsBetweenTasks;
  const uint64_t seconds = std::min(usual, tasks->time_limit);
  if (tasks->running.empty())
    return start ? EndOfNewArray(*start, tasks->waiting, seconds) : std::nullopt;
  std::vector<uint64_t> ends;
  for (const Job* task : tasks->running) {
    // One that has outlasted the others is taken to need as long again.
    const uint64_t ran = RunSeconds(*task, now).value_or(0);
    ends.push_back(
        std::min<uint64_t>(*task->expected_end_time, now + (ran < usual ? usual - ran : ran)));
  }
  return EndAfter(std::move(ends), tasks->waiting, seconds);
}

std::optional<UnixTime> EndOfNewArray(const ArrayStart& start, uint64_t tasks, uint64_t seconds) {
  if (start.tasks_at_once == 0 || tasks == 0 || seconds >= UINT32_MAX) return std::nullopt;
  return IfItIsATime(start.time + ((tasks - 1) / start.tasks_at_once + 1) * seconds);
}

}  // namespace slurmlens::usage
