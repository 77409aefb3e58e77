#include "usage/descriptions/description.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/text.h"
#include "usage/descriptions/array_end.h"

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
    whole.expected_end_time = EndAtTimeLimits(whole.members);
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
