#include "usage/descriptions/description.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/text.h"

namespace slurmlens::usage {
namespace {

template <typename T>
CompactOptional<T> SumIfKnown(CompactOptional<T> a, CompactOptional<T> b) {
  return a && b ? CompactOptional<T>(*a + *b) : CompactOptional<T>();
}

void SumComponents(Description& whole) {
  Job& job = whole.job;
  const Job& leader = *whole.members[0];
  job.name = leader.name;
  job.script = leader.script;  // Its nodes are the first of the whole's, so batch_node holds.
  JobResources& sum = whole.arena.Edit(job.resources);
  sum.gpu_types = {};  // They are each component's own.
  job.gpus = sum.shards = 0;
  sum.cpus = sum.node_count = 0;
  sum.memory_bytes = 0;
  for (const Job* member : whole.members) {
    const JobResources& part = *member->resources;
    job.gpus += member->gpus;
    sum.shards += part.shards;
    sum.cpus = SumIfKnown(sum.cpus, part.cpus);
    sum.node_count = SumIfKnown(sum.node_count, part.node_count);
    sum.memory_bytes = SumIfKnown(sum.memory_bytes, part.memory_bytes);
  }
}

std::string FailedTasksOf(const std::vector<const Job*>& members) {
  std::vector<TaskRange> tasks;
  for (const Job* member : members) {
    if (!IsFailure(member->phase)) continue;
    if (!IsRemainder(*member)) tasks.push_back({member->id.index, member->id.index});
    tasks.insert(tasks.end(), member->extras->task_ranges.begin(),
                 member->extras->task_ranges.end());
  }
  return FormatTasks(std::move(tasks));
}

// When the last task's time limit runs out, if each waiting task takes the place of one that has
// reached its own. Nothing if a task has no limit, or waits for more than its turn.
std::optional<UnixTime> LatestEndOfTasks(const std::vector<const Job*>& members) {
  std::vector<uint64_t> ends;
  uint64_t waiting = 0;
  uint64_t limit = 0;
  for (const Job* member : members) {
    if (IsFinal(member->phase)) continue;
    if (!member->time_limit_seconds) return std::nullopt;
    if (member->phase == Phase::kRunning && member->expected_end_time) {
      ends.push_back(*member->expected_end_time);
      continue;
    }
    if (member->phase != Phase::kPending || member->task_list_cut ||
        member->reason_class == ReasonClass::kHeld ||
        member->reason_class == ReasonClass::kDependency)
      return std::nullopt;
    waiting += member->tasks;
    limit = std::max<uint64_t>(limit, *member->time_limit_seconds);
  }
  if (ends.empty()) return std::nullopt;
  std::ranges::sort(ends);
  uint64_t end = ends.back();
  if (waiting > 0)
    end = std::max(end,
                   ends[(waiting - 1) % ends.size()] + ((waiting - 1) / ends.size() + 1) * limit);
  return end < UINT32_MAX ? std::optional<UnixTime>(end) : std::nullopt;
}

void Summarize(uint32_t number, Description& whole) {
  // The whole takes its state, reason and exit code from the first member in the deciding phase.
  Job& job = whole.job = **std::ranges::min_element(whole.members, {}, &Job::phase);
  job.id = {number};
  job.raw_id = number;
  job.tasks = 0;
  job.task_list = {};
  JobExtras& extras = whole.arena.Edit(job.extras);
  extras.placements = {};
  extras.run_seconds.reset();
  std::vector<std::string_view> nodes;
  std::vector<std::string_view> partitions;
  absl::flat_hash_set<std::string_view> seen_nodes;
  for (const Job* member : whole.members) {
    whole.member_counts[static_cast<size_t>(member->phase)] += member->tasks;
    job.tasks += member->tasks;
    job.task_list_cut = job.task_list_cut || member->task_list_cut;
    if (IsRemainder(*member) && member->phase == Phase::kPending) job.task_list = member->task_list;
    if (job.phase != Phase::kPending && member->phase != Phase::kPending && member->start_time)
      job.start_time = std::min(job.start_time.value_or(UINT32_MAX), *member->start_time);
    if (IsFinal(job.phase)) job.end_time = std::max(job.end_time, member->end_time);
    for (const std::string_view partition : member->partitions) {
      if (!Contains(partitions, partition)) partitions.push_back(partition);
    }
    if (IsFinal(member->phase) && !IsFinal(job.phase)) continue;  // It has left its nodes.
    for (const std::string_view node : member->nodes) {
      if (seen_nodes.insert(node).second) nodes.push_back(node);
    }
  }
  job.nodes = whole.arena.Copy(nodes);
  job.partitions = whole.arena.Copy(partitions);
  if (whole.is_array) {
    whole.failed_tasks = FailedTasksOf(whole.members);
    whole.expected_end_time = LatestEndOfTasks(whole.members);
  } else {
    SumComponents(whole);
  }
}

}  // namespace

Description Describe(const JobId& id, std::span<const Job> records) {
  Description description;
  const Job& first = description.job = records[0];
  description.is_array = IsInArray(first);
  const bool has_members = description.is_array || first.id.kind == JobId::Kind::kComponent;
  if (id.kind == JobId::Kind::kNumber && id.number == first.id.number && has_members) {
    for (const Job& record : records) description.members.push_back(&record);
    Summarize(id.number, description);
  } else if (id.kind == JobId::Kind::kArrayTask && IsRemainder(first)) {
    description.job.id = id;
    description.job.tasks = 1;
    description.job.task_list = {};
    description.job.task_list_cut = false;
  }
  return description;
}

}  // namespace slurmlens::usage
