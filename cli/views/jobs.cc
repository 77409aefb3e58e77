#include "job_filters.h"
#include "squeue_format.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

Text Elapsed(const v1::Job& job) {
  return job.has_run_seconds() ? Text(FormatSeconds(job.run_seconds())) : Text("-", Color::kDim);
}

// Asked for 14_5, `squeue` shows only that task of the waiting 14_[2-9].
void KeepNamedTasks(const v1::ListJobsRequest& request, v1::Job& remainder) {
  std::vector<TaskRange> named;
  for (const std::string& id : request.ids()) {
    const auto [number, tasks] = Cut(id, '_');
    if (number != remainder.id() && id != remainder.raw_id()) continue;
    const std::optional<TaskList> list = TasksNamedBy(id);
    if (!list) return;
    named.insert(named.end(), list->ranges.begin(), list->ranges.end());
  }
  std::vector<TaskRange> kept;
  for (const uint32_t task : ExpandTasks(TasksOf(remainder))) {
    if (HasTask(named, task)) kept.push_back({task, task});
  }
  if (kept.size() == 1) {
    remainder.set_id(fmt::format("{}_{}", remainder.id(), kept[0].first));
    remainder.clear_array_task_ids();
  } else if (!kept.empty() && kept.size() < remainder.array_tasks()) {
    remainder.set_array_task_ids(FormatTasks(kept));
  }
}

absl::StatusOr<v1::ListJobsRequest> QueueRequest(const Arguments& arguments) {
  ASSIGN_OR_RETURN(auto request, RequestForJobs<v1::ListJobsRequest>(arguments));
  if (arguments.filters.states.empty() && arguments.start) {
    request.add_state("PENDING");
  } else if (arguments.filters.states.empty()) {
    for (const char* phase : {"RUNNING", "SUSPENDED", "PENDING", "UNKNOWN"})
      request.add_phase(phase);
  }
  ASSIGN_OR_RETURN(*request.mutable_order(),
                   OrderOfSqueueSort(
                       arguments.order.empty() && arguments.start ? "S" : ToText(arguments.order)));
  return request;
}

}  // namespace

Color ColorOfPhase(std::string_view phase) {
  if (phase == "RUNNING") return Color::kGreen;
  if (phase == "FAILED" || phase == "CANCELLED") return Color::kRed;
  return phase == "SUCCEEDED" ? Color::kPlain : Color::kYellow;
}

void AppendJobs(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style,
                Lines& lines) {
  const bool narrow = style.width < 100;
  Table table({{"JOBID"},
               {"PARTITION", Column::kElastic},
               {"USER", Column::kElastic},
               {"NAME", Column::kElastic},
               {narrow ? "ST" : "STATE"},
               {"GPUS", Column::kElastic},
               {"TIME", Column::kNumber},
               {"NODES(REASON)", Column::kNote}});
  for (const v1::Job& job : jobs) {
    table.Add({ShortIdOf(job),
               Join(job.partitions(), ","),
               job.user(),
               job.name(),
               {narrow ? CodeOfState(job.state()) : job.state(), ColorOfPhase(job.phase())},
               {GpusOf(job), GpusOf(job) == "0" ? Color::kDim : Color::kPlain},
               Elapsed(job),
               job.phase() == "PENDING" ? "(" + (job.has_reason() ? job.reason() : "None") + ")"
                                        : Hostlist(job.nodes())});
  }
  table.AppendTo(lines, style);
}

absl::StatusOr<Screen> JobsView(Client& client, const Arguments& arguments, const Style& style) {
  std::optional<SqueueFormat> format;
  if (arguments.format || arguments.start) {
    ASSIGN_OR_RETURN(format, SqueueFormat::Parse(ToText(
                                 arguments.format.value_or(std::string(SqueueFormat::kOfStarts)))));
  }
  ASSIGN_OR_RETURN(const v1::ListJobsRequest request, QueueRequest(arguments));
  if (format || request.users_size() > 1 || request.partitions_size() > 1 ||
      !request.order().empty() || !request.nodes().empty() ||
      request.accounts_size() + request.ids_size() + request.qos_size() + request.names_size() > 0)
    client.RequireJobFilters();
  ASSIGN_OR_RETURN(auto reply, client.List<v1::ListJobsResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  for (v1::Job& job : *reply.mutable_jobs()) {
    if (job.has_array_task_ids() && !request.ids().empty()) KeepNamedTasks(request, job);
  }
  Screen screen{.header_lines = arguments.no_header ? 0U : 1U};
  if (format) {
    screen.lines.push_back(format->Header());
    for (const v1::Job& job : reply.jobs()) screen.lines.push_back(format->Line(job));
  } else {
    AppendJobs(reply.jobs(), style, screen.lines);
  }
  if (arguments.no_header) screen.lines.erase(screen.lines.begin());
  return screen;
}

}  // namespace slurmlens::cli
