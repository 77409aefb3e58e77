#include "commands/commands.h"
#include "display/job_list.h"
#include "display/job_table.h"
#include "filters/job_filters.h"

namespace slurmlens::cli {
namespace {

// One user's jobs are asked for this fresh, so that one that was just submitted is there.
constexpr double kMaxAgeOfUsersJobs = 2;
// The client holds two pages at once.
constexpr uint32_t kJobsPerPage = 2000;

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

// A line for each of a remainder's tasks. Returns as JobList::Add.
bool AddEachTask(v1::Job& remainder, JobList& list) {
  const std::string array = remainder.id();
  const std::vector<uint32_t> tasks = ExpandTasks(TasksOf(remainder));
  remainder.clear_array_task_ids();
  return std::ranges::all_of(tasks, [&](uint32_t task) {
    remainder.set_id(fmt::format("{}_{}", array, task));
    return list.Add(remainder);
  });
}

class JobsView : public View {
  Flags flags() override {
    return filters_.FlagsWith(
        {{"-o,--format", "FORMAT", "As for squeue, such as '%.10i %j %T'", &format_},
         {"-O,--Format", "NAMES", "As for squeue, such as JobID:10,Name,tres-alloc:60", &names_,
          FlagRules{.excludes = "--format"}},
         {"-l,--long", "", "As for squeue: with the date, and each job's time limit", &long_},
         {"-r,--array", "", "A line for each waiting task of an array", &each_task_},
         {"-i,--iterate", "SECONDS", "Print the list again and again", PeriodReader(period_)},
         {"-a,--all,--local", "", "Changes nothing: hidden partitions are always listed",
          &is_ignored_},
         {"-S,--sort", "LIST", "As for squeue, such as P,-p; or words, such as -gpus", &order_},
         {"--start", "", "Pending jobs, by their expected start", &start_}});
  }

  // `jobs -u ""` was released as the whole queue. Scripts pass the other outputs on to scancel.
  absl::Status Check() const override {
    return format_ || names_ || filters_.no_header ? filters_.CheckNoneIsEmpty() : absl::OkStatus();
  }

  std::optional<Duration> repeat_period() const override { return period_; }

  absl::StatusOr<std::optional<SqueueFormat>> Format() const {
    if (format_) return SqueueFormat::Parse(ToText(*format_));
    if (names_) return SqueueFormat::ParseNames(ToText(*names_));
    if (start_ || long_)
      return SqueueFormat::Parse(start_ ? SqueueFormat::kOfStarts : SqueueFormat::kLong);
    return std::nullopt;
  }

  absl::StatusOr<v1::ListJobsRequest> Request(const std::optional<SqueueFormat>& format) const {
    ASSIGN_OR_RETURN(auto request, filters_.ToRequest<v1::ListJobsRequest>());
    if (filters_.states.empty() && start_) {
      request.add_state("PENDING");
    } else if (filters_.states.empty()) {
      for (const char* phase : kUnfinishedPhases) request.add_phase(phase);
    }
    ASSIGN_OR_RETURN(*request.mutable_order(),
                     OrderOfSqueueSort(order_.empty() && start_ ? "S" : ToText(order_)));
    std::string fields = format ? format->Needs() : std::string(kFieldsOfJobRow);
    if (each_task_ || !request.ids().empty()) fields += ",raw_id,array_tasks,array_task_ids";
    request.set_fields(FieldsIfShown(fields));
    request.set_page_size(kJobsPerPage);
    if (filters_.me || filters_.users.size() == 1) request.set_max_age_seconds(kMaxAgeOfUsersJobs);
    return request;
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const std::optional<SqueueFormat> format, Format());
    ASSIGN_OR_RETURN(const v1::ListJobsRequest request, Request(format));
    // A list that is repeated must be whole or absent each time.
    JobList list({format, filters_.no_header, long_ || period_, output.json,
                  style.width == SIZE_MAX && !output.watch && !period_},
                 style);
    const auto add = [&](v1::Job& job) {
      if (job.has_array_task_ids() && !request.ids().empty()) KeepNamedTasks(request, job);
      return each_task_ && job.has_array_task_ids() ? AddEachTask(job, list) : list.Add(job);
    };
    RETURN_IF_ERROR(client.ForEachPage<v1::ListJobsResponse>(request, [&](auto& page) {
      return output.json ? list.AddAsJson(page) : std::ranges::all_of(*page.mutable_jobs(), add);
    }));
    return std::move(list).Finish();
  }

  JobFilters filters_;
  std::optional<std::string> format_, names_;
  std::string order_;
  std::optional<Duration> period_;
  bool start_ = false;
  bool long_ = false;
  bool each_task_ = false;
  bool is_ignored_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeJobs() { return std::make_unique<JobsView>(); }

}  // namespace slurmlens::cli
