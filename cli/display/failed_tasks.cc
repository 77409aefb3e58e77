#include "display/failed_tasks.h"

#include "base/text.h"
#include "display/words.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kMaxLogsNamed = 20;  // Of each array.

std::string LogsOf(const v1::Job& job) {
  if (!job.has_stdout_path()) return "";
  return job.stdout_path() +
         (job.stderr_path() == job.stdout_path() ? "" : " and " + job.stderr_path());
}

}  // namespace

void FailedTasks::AddLine(const v1::Job& task, Array& array) {
  const auto index = ParseNumber<uint32_t>(Cut(task.id(), '_').second);
  if (!index) return;
  // The snapshot may be from before the task's end.
  const bool has_ended = IsFailure(task.phase());
  const std::string logs = LogsOf(task);
  array.lines[*index] =
      has_ended && !task.has_start_time()
          ? ""
          : fmt::format("  {}{}{}{}", task.id(), has_ended ? " " + OutcomeOf(task) : "",
                        logs.empty() ? "" : ": ", logs);
  if (array.lines.size() > kMaxLogsNamed) array.lines.erase(std::prev(array.lines.end()));
}

void FailedTasks::Add(const v1::Job& job) {
  const auto [number_text, task_text] = Cut(job.id(), '_');
  const auto number = ParseNumber<uint32_t>(number_text);
  const auto tasks = ParseTaskList(task_text.empty() ? job.failed_task_ids() : task_text);
  if (!number || !tasks.ok() || (!task_text.empty() && !IsFailure(job.phase()))) return;
  Array& array = arrays_[*number];
  // A later word about the whole array replaces an earlier one: a task may have been requeued.
  if (task_text.empty()) array = {.log_pattern = LogsOf(job)};
  for (const uint32_t task : ExpandTasks(tasks->ranges)) array.tasks.insert(task);
  AddLine(job, array);
  for (const v1::Job& member : job.members()) {
    if (IsFailure(member.phase())) AddLine(member, array);
  }
}

std::vector<std::string> FailedTasks::Describe(Client client) {
  std::vector<std::string> lines;
  for (auto& [number, array] : arrays_) {
    // A reply has only an array's first members.
    v1::BatchGetJobsRequest missing;
    std::vector<TaskRange> ranges;
    for (const uint32_t task : array.tasks) {
      if (ranges.size() < kMaxLogsNamed && !array.lines.contains(task))
        missing.add_ids(fmt::format("{}_{}", number, task));
      ranges.push_back({task, task});
    }
    if (!missing.ids().empty()) {
      const auto reply =
          client.Call<v1::BatchGetJobsResponse>(missing).value_or(v1::BatchGetJobsResponse());
      for (const v1::JobResult& result : reply.results()) AddLine(result.job(), array);
    }
    lines.push_back(fmt::format("{} of job {} did not succeed: --array={}",
                                Plural(ranges.size(), "task"), number, FormatTasks(ranges)));
    for (const auto& [task, line] : array.lines) {
      if (!line.empty()) lines.push_back(line);
    }
    if (array.lines.size() < ranges.size() && !array.log_pattern.empty())
      lines.push_back(
          fmt::format("  and {} more: {}", ranges.size() - array.lines.size(), array.log_pattern));
  }
  return lines;
}

}  // namespace slurmlens::cli
