#include "commands/commands.h"
#include "display/job_table.h"
#include "filters/job_filters.h"
#include "squeue/format.h"

namespace slurmlens::cli {
namespace {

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

class JobsView : public View {
  Flags flags() override {
    return filters_.FlagsWith(
        {{"-o,--format", "FORMAT", "As for squeue, such as '%.10i %j %T'", &format_},
         {"-S,--sort", "LIST", "As for squeue, such as P,-p; or words, such as -gpus", &order_},
         {"--start", "", "Pending jobs, by their expected start", &start_}});
  }

  // `jobs -u ""` was released as the whole queue. Scripts pass the other outputs on to scancel.
  absl::Status Check() const override {
    return format_ || filters_.no_header ? filters_.CheckNoneIsEmpty() : absl::OkStatus();
  }

  absl::StatusOr<v1::ListJobsRequest> Request() const {
    ASSIGN_OR_RETURN(auto request, filters_.ToRequest<v1::ListJobsRequest>());
    if (filters_.states.empty() && start_) {
      request.add_state("PENDING");
    } else if (filters_.states.empty()) {
      for (const char* phase : kUnfinishedPhases) request.add_phase(phase);
    }
    ASSIGN_OR_RETURN(*request.mutable_order(),
                     OrderOfSqueueSort(order_.empty() && start_ ? "S" : ToText(order_)));
    return request;
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    std::optional<SqueueFormat> format;
    if (format_ || start_) {
      ASSIGN_OR_RETURN(format,
                       SqueueFormat::Parse(format_ ? ToText(*format_) : SqueueFormat::kOfStarts));
    }
    ASSIGN_OR_RETURN(const v1::ListJobsRequest request, Request());
    ASSIGN_OR_RETURN(auto reply, client.Call<v1::ListJobsResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    for (v1::Job& job : *reply.mutable_jobs()) {
      if (job.has_array_task_ids() && !request.ids().empty()) KeepNamedTasks(request, job);
    }
    if (!format) return Screen::OfTable(JobTable(reply.jobs(), style), filters_.no_header);
    Lines lines = {format->Header()};
    for (const v1::Job& job : reply.jobs()) lines.push_back(format->Line(job));
    return Screen::OfTable(std::move(lines), filters_.no_header);
  }

  JobFilters filters_;
  std::optional<std::string> format_;
  std::string order_;
  bool start_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeJobs() { return std::make_unique<JobsView>(); }

}  // namespace slurmlens::cli
