#include <map>

#include "commands/commands.h"
#include "display/job_table.h"
#include "display/run_table.h"
#include "filters/job_filters.h"
#include "input/past_time.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kMaxCauses = 3;
constexpr size_t kMaxUnasked = 100000;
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

// `from` is the earliest time that was asked for, or else that of the earliest item.
void NoteCoverage(Client& client, int64_t from, const google::protobuf::Timestamp& covered) {
  if (from >= covered.seconds()) return;
  client.Note(fmt::format("the history is whole only from {}; ask sacct for earlier jobs",
                          LocalTime(covered)));
}

class HistoryView : public View {
  Flags flags() override {
    return filters_.FlagsWith(
        {{"-S,--since", "WHEN", "Only jobs that ended since then: 1h, 2d, yesterday or a date",
          PastTimeReader(since_)},
         {"-E,--until", "WHEN", "Only jobs that ended before then", PastTimeReader(until_)},
         {"-r,--array", "", "A line for each task of an array", &each_task_},
         {"--runs", "", "A line for each run, also of jobs that were requeued or still run",
          &runs_},
         {"--at", "WHEN", "Only the runs that went on then; implies --runs", PastTimeReader(at_)}});
  }

  absl::Status Check() const override { return filters_.CheckNoneIsEmpty(); }

  template <typename Request>
  absl::StatusOr<Request> ToRequest() const {
    ASSIGN_OR_RETURN(auto request, filters_.ToRequest<Request>());
    const int64_t now = std::time(nullptr);
    if (const auto since = ParsePastTime(since_, now)) request.mutable_since()->set_seconds(*since);
    if (const auto until = ParsePastTime(until_, now)) request.mutable_until()->set_seconds(*until);
    for (const auto& [flag, text] : {std::pair("--since", since_), std::pair("--at", at_)}) {
      if (ParsePastTime(text, now) > now)
        return Invalid("{}: {} has not come yet", flag, Quoted(text));
    }
    return request;
  }

  // Without a time to begin at, it stops at a length that a terminal can hold.
  template <typename Response>
  absl::StatusOr<Response> Ask(Client& client, const auto& request) const {
    ASSIGN_OR_RETURN(auto reply,
                     client.Call<Response>(request, request.has_since() ? SIZE_MAX : kMaxUnasked));
    if (!reply.next_page_token().empty()) {
      client.Note(fmt::format("only the last {} or so of {} are listed; give --since for more",
                              kMaxUnasked, reply.total_size()));
    }
    return reply;
  }

  absl::StatusOr<Screen> DrawRuns(Client& client, const Style& style) const {
    ASSIGN_OR_RETURN(auto request, ToRequest<v1::ListRunsRequest>());
    if (const auto at = ParsePastTime(at_, std::time(nullptr)))
      request.mutable_at()->set_seconds(*at);
    request.set_fields(FieldsIfShown(
        "job_id,number,user,name,state,requeued,start_time,end_time,gpus,nodes,end_cause"));
    ASSIGN_OR_RETURN(const auto reply, Ask<v1::ListRunsResponse>(client, request));
    if (request.has_at() || request.has_since()) {
      NoteCoverage(client, std::max(request.at().seconds(), request.since().seconds()),
                   reply.covered_since());
    }
    if (output.json) return Screen::OfJson(reply);
    return Screen::OfTable(RunTable(reply.runs(), RunsOf::kManyJobs, style), filters_.no_header);
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    if (runs_ || !at_.empty()) return DrawRuns(client, style);
    ASSIGN_OR_RETURN(auto request, ToRequest<v1::ListFinishedJobsRequest>());
    request.set_fields(
        FieldsIfShown("id,array_tasks,array_task_ids,user,name,state,phase,end_time,wait_seconds,"
                      "run_seconds,gpus,end_cause"));
    for (const std::string& state : request.state()) {
      if (!Contains(kEndStates, ToUpper(state)))
        return Invalid("--states: no job ends as {}; the states are {}", Quoted(state),
                       Join(kEndStates, ", "));
    }
    ASSIGN_OR_RETURN(const auto reply, Ask<v1::ListFinishedJobsResponse>(client, request));
    NoteCoverage(client,
                 request.has_since()    ? request.since().seconds()
                 : reply.jobs().empty() ? 0
                                        : reply.jobs().rbegin()->end_time().seconds(),
                 reply.covered_since());
    if (output.json) return Screen::OfJson(reply);
    const bool narrow = style.width < kWideTerminal;
    Table table({Fixed("JOBID"), Elastic("USER"), Elastic("NAME"),
                 Fixed(style.width < 100 ? "ST" : "STATE"), Fixed("ENDED"), Number("WAIT"),
                 Number("RUN"), Number(narrow ? "GPU_H" : "GPU_HOURS"), Note("CAUSE")});
    for (const FinishedJobs& jobs : GroupTasks(reply, each_task_)) table.Add(RowOf(jobs, style));
    Screen screen = Screen::OfTable(table.Draw(style), filters_.no_header);
    if (!request.has_since() && !filters_.no_header && style.width != SIZE_MAX)
      screen.lines.push_back(Text("Whole since " + LocalTime(reply.covered_since()), Color::kDim)
                                 .Clipped(style.width, style));
    return screen;
  }

  JobFilters filters_;
  std::string since_, until_, at_;
  bool runs_ = false;
  bool each_task_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeHistory() { return std::make_unique<HistoryView>(); }

}  // namespace slurmlens::cli
