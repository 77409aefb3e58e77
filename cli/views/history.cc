#include <map>

#include "job_filters.h"
#include "past_time.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kMaxCauses = 3;
constexpr size_t kWideTerminal = 120;
constexpr std::string_view kEndStates[] = {"COMPLETED", "CANCELLED", "FAILED",
                                           "TIMEOUT",   "NODE_FAIL", "PREEMPTED",
                                           "BOOT_FAIL", "DEADLINE",  "OUT_OF_MEMORY"};

// One job, or the finished tasks of an array, the last ended first.
using FinishedJobs = std::vector<const v1::Job*>;

std::vector<FinishedJobs> GroupTasks(const v1::ListFinishedJobsResponse& reply, bool each_task) {
  std::vector<FinishedJobs> groups;
  std::map<std::pair<std::string_view, std::string_view>, size_t> by_array;
  for (const v1::Job& job : reply.jobs()) {
    size_t group = groups.size();
    if (job.has_array_tasks() && !each_task)
      group = by_array.try_emplace({Cut(job.id(), '_').first, job.user()}, group).first->second;
    (group == groups.size() ? groups.emplace_back() : groups[group]).push_back(&job);
  }
  return groups;
}

// "2 of 10 tasks: [3,7] exit code 1"
std::string CausesOf(const FinishedJobs& tasks, bool is_cut) {
  std::map<std::string, std::vector<TaskRange>> by_cause;
  uint64_t all = 0;
  uint64_t failed = 0;
  for (const v1::Job* task : tasks) {
    all += task->array_tasks();
    if (task->phase() == "SUCCEEDED") continue;
    failed += task->array_tasks();
    const std::string cause = task->phase() == "CANCELLED" ? "" : task->end_cause();
    std::ranges::copy(TasksOf(*task),
                      std::back_inserter(by_cause[cause.empty() ? ToLower(task->state()) : cause]));
  }
  if (failed == 0) return Plural(all, "task");
  std::vector<std::string> causes;
  causes.reserve(by_cause.size());
  for (const auto& [cause, ranges] : by_cause)
    causes.push_back(fmt::format(
        "[{}] {}", is_cut ? ShortTasks(FormatTasks(ranges)) : FormatTasks(ranges), cause));
  if (is_cut && causes.size() > kMaxCauses) {
    causes.resize(kMaxCauses);
    causes.emplace_back("more with --array");
  }
  return fmt::format("{} of {}: {}", failed, Plural(all, "task"), Join(causes, "; "));
}

std::string IdOfGroup(const FinishedJobs& jobs) {
  if (jobs.size() == 1) return ShortIdOf(*jobs[0]);
  std::vector<TaskRange> tasks;
  for (const v1::Job* job : jobs) std::ranges::copy(TasksOf(*job), std::back_inserter(tasks));
  return fmt::format("{}_[{}]", Cut(jobs[0]->id(), '_').first, ShortTasks(FormatTasks(tasks)));
}

// The longest wait, and the sums of run time and GPU-hours.
std::vector<Text> RowOf(const FinishedJobs& jobs, const Style& style) {
  const bool narrow = style.width < kWideTerminal;
  std::optional<uint64_t> wait;
  std::optional<uint64_t> run;
  double gpu_hours = 0;
  bool knows_gpus = true;
  for (const v1::Job* job : jobs) {
    if (job->has_wait_seconds()) wait = std::max(wait.value_or(0), job->wait_seconds());
    if (job->has_run_seconds()) run = run.value_or(0) + job->run_seconds();
    knows_gpus &= job->has_gpus() || !job->has_run_seconds();
    gpu_hours += static_cast<double>(job->run_seconds()) * job->gpus() / 3600;
  }
  const auto time = [](std::optional<uint64_t> seconds) {
    return seconds ? Text(FormatSeconds(*seconds)) : Text("-", Color::kDim);
  };
  const v1::Job& worst = **std::ranges::min_element(jobs, {}, [](const v1::Job* job) {
    return std::pair(job->phase() != "FAILED", job->phase() != "CANCELLED");
  });
  const v1::Job& last = *jobs[0];
  return {
      IdOfGroup(jobs),
      last.user(),
      last.name(),
      {style.width < 100 ? CodeOfState(worst.state()) : worst.state(), ColorOfPhase(worst.phase())},
      last.has_end_time()
          ? FormatLocalTime(last.end_time().seconds(), narrow ? "%m-%d %H:%M" : "%FT%T")
          : "-",
      time(wait),
      time(run),
      run && knows_gpus
          ? Text(fmt::format("{:.2f}", gpu_hours), gpu_hours > 0 ? Color::kPlain : Color::kDim)
          : Text("-", Color::kDim),
      jobs.size() == 1 ? last.end_cause() : CausesOf(jobs, style.width != SIZE_MAX)};
}

void NoteCoverage(Client& client, const v1::ListFinishedJobsRequest& request,
                  const v1::ListFinishedJobsResponse& reply) {
  const int64_t covered = reply.covered_since().seconds();
  const bool reaches_back =
      request.has_since()
          ? request.since().seconds() < covered
          : reply.jobs().empty() || reply.jobs().rbegin()->end_time().seconds() < covered;
  if (reaches_back) {
    client.Note(fmt::format("the history is whole only from {}; ask sacct for earlier jobs",
                            LocalTime(reply.covered_since())));
  }
}

}  // namespace

absl::StatusOr<Screen> HistoryView(Client& client, const Arguments& arguments, const Style& style) {
  ASSIGN_OR_RETURN(auto request, RequestForJobs<v1::ListFinishedJobsRequest>(arguments));
  for (const std::string& state : request.state()) {
    if (!Contains(kEndStates, ToUpper(state)))
      return Invalid("--states: no job ends as {}; the states are {}", Quoted(state),
                     Join(kEndStates, ", "));
  }
  const int64_t now = std::time(nullptr);
  if (const auto since = ParsePastTime(arguments.ended_since, now))
    request.mutable_since()->set_seconds(*since);
  if (const auto until = ParsePastTime(arguments.ended_until, now))
    request.mutable_until()->set_seconds(*until);
  if (request.since().seconds() > now)
    return Invalid("--since: {} has not come yet", Quoted(arguments.ended_since));
  ASSIGN_OR_RETURN(const auto reply, client.List<v1::ListFinishedJobsResponse>(request));
  NoteCoverage(client, request, reply);
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  const bool narrow = style.width < kWideTerminal;
  Table table({{"JOBID"},
               {"USER", Column::kElastic},
               {"NAME", Column::kElastic},
               {style.width < 100 ? "ST" : "STATE"},
               {"ENDED"},
               {"WAIT", Column::kNumber},
               {"RUN", Column::kNumber},
               {narrow ? "GPU_H" : "GPU_HOURS", Column::kNumber},
               {"CAUSE", Column::kNote}});
  for (const FinishedJobs& jobs : GroupTasks(reply, arguments.each_task))
    table.Add(RowOf(jobs, style));
  Screen screen{.header_lines = arguments.no_header ? 0U : 1U};
  table.AppendTo(screen.lines, style);
  if (arguments.no_header) screen.lines.erase(screen.lines.begin());
  if (!request.has_since() && !arguments.no_header && style.width != SIZE_MAX)
    screen.lines.push_back(Text("Whole since " + LocalTime(reply.covered_since()), Color::kDim)
                               .Clipped(style.width, style));
  return screen;
}

}  // namespace slurmlens::cli
