#include <absl/strings/str_replace.h>

#include "commands/commands.h"
#include "display/facts.h"
#include "display/job_table.h"
#include "display/job_usage.h"
#include "display/log_file.h"
#include "display/run_table.h"
#include "display/starts.h"
#include "input/job_ids.h"
#include "input/past_time.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kLogLines = 10;
constexpr int kMaxTasksListed = 5;

bool IsLongArray(const v1::Job& job) {
  return job.has_array_tasks() && job.members_size() > kMaxTasksListed;
}

// These three are empty if there is nothing to say.
std::string DescribeUse(const v1::GpuUsage& usage) {
  if (!usage.has_busy_ratio()) return "";
  return fmt::format(
      "{} busy over {}{}{}", Percent(usage.busy_ratio()), FormatSeconds(usage.window_seconds()),
      usage.has_memory_bytes() ? ", " + FormatBytes(usage.memory_bytes()) + " of GPU memory" : "",
      usage.stale() ? " (stale: measured " + Ago(usage.measured_at()) + ")" : "");
}

std::string DescribeUnused(const v1::GpuUsage& usage) {
  if (usage.unused_gpus() == 0) return "";
  return fmt::format("{} of {} since {}{}", usage.unused_gpus(),
                     usage.measured_gpus() + usage.unmeasured_gpus(),
                     LocalTime(usage.unused_since()),
                     usage.unused_by_node().empty() ? "" : ": " + UnusedIndices(usage));
}

std::string DescribeUnmeasured(const v1::GpuUsage& usage) {
  if (!usage.has_unmeasured_reason()) return "";
  const std::string& why = usage.unmeasured_explanation();
  return usage.unmeasured_gpus() == 0
             ? why
             : fmt::format("{}: {}", Plural(usage.unmeasured_gpus(), "GPU"), why);
}

void AddWhy(std::string_view title, const v1::Job& job, Facts& facts) {
  facts.AddWrapped(title, ExplanationOf(job));
  if (job.advice_is_command()) {
    facts.Add("To start now", job.advice(), Color::kGreen);
    facts.AddWrapped("Effect", job.advice_description());
  } else {
    facts.AddWrapped("Advice", job.advice());
  }
}

void AppendFacts(const v1::Job& job, const Style& style, Lines& lines) {
  Facts facts(lines, style);
  const std::string each = job.array_tasks() > 1 ? " for each task" : "";
  facts.Add("Job", job.id());
  facts.Add("Name", job.name());
  facts.Add("State", OutcomeOf(job) + (job.has_reason() ? " (" + job.reason() + ")" : ""),
            ColorOfPhase(job.phase()));
  if (job.exit_code_uncertain())
    facts.AddWrapped("Uncertain", fmt::format("It was {}: this release of sacct takes 128 off.",
                                              job.exit_text()));
  facts.Add("Cancelled by", job.cancelled_by());
  AddWhy(job.phase() == "PENDING" ? "Why it waits" : "Why", job, facts);
  AddWhy("The rest waits", job.first_waiting(), facts);
  facts.Add(job.has_array_tasks() ? "Tasks" : "Components", CountsByName(job.member_counts()));
  facts.Add("Failed tasks", job.failed_task_ids());
  facts.Add("User", job.user());
  facts.Add("Account", job.account());
  facts.Add("QOS", job.qos());
  facts.Add("Partition", Join(job.partitions(), ","));
  facts.Add("Reservation", job.reservation());
  facts.Add("Nodes", job.nodes().empty() && job.has_node_count()
                         ? std::to_string(job.node_count()) + each
                         : Hostlist(job.nodes()));
  facts.Add("GPUs", GpusOf(job) + each);
  facts.AddWrapped("GPU use", DescribeUse(job.gpu_usage()));
  facts.AddWrapped("Unused GPUs", DescribeUnused(job.gpu_usage()));
  facts.AddWrapped("Unmeasured", DescribeUnmeasured(job.gpu_usage()));
  if (job.has_cpus()) facts.Add("CPUs", std::to_string(job.cpus()) + each);
  if (job.has_memory_bytes()) facts.Add("Memory", FormatBytes(job.memory_bytes()) + each);
  if (job.has_time_limit_seconds())
    facts.Add("Time limit", FormatSeconds(job.time_limit_seconds()));
  facts.AddTime("Submitted", job.submit_time());
  if (job.has_start_estimate())
    facts.AddWrapped("Should start", DescribeStart(job.start_estimate()));
  facts.AddTime("Expected start", job.expected_start_time());
  facts.AddTime("Started", job.start_time());
  if (job.last_task_end_time().seconds() != job.expected_end_time().seconds())
    facts.AddTime("Should end by", job.last_task_end_time());
  facts.AddTime("Ends by", job.expected_end_time());
  if (job.preemptible()) facts.Add("Preemptible", "yes", Color::kYellow);
  facts.AddTime("Ended", job.end_time());
  if (job.has_priority_factors()) {
    facts.AddWrapped("Priority", DescribePriority(job.priority_factors()));
    facts.AddWrapped("Why behind", job.priority_factors().message());
  } else if (job.has_priority() && job.phase() == "PENDING") {
    facts.Add("Priority", std::to_string(job.priority()));
  }
  if (job.restart_count() > 0) facts.Add("Restarts", std::to_string(job.restart_count()));
  facts.Add("Dependency", job.dependency());
  facts.AddWrapped("Comment", job.comment());
  facts.AddWrapped("Admin comment", job.admin_comment());
  facts.Add("Command", job.command());
  facts.Add("Directory", job.work_dir());
  facts.Add("Output", job.stdout_path());
  if (job.stderr_path() != job.stdout_path()) facts.Add("Errors", job.stderr_path());
}

void AppendReplicas(const v1::Job& job, const Style& style, Lines& lines) {
  Table table({Elastic("ROLE"), Number("REPLICA"), Fixed("JOBID"), Fixed("NODE"), Number("CPUS"),
               Number("MEM"), Number("GPUS"), Elastic("GPU_INDICES")});
  for (const v1::Role& role : job.roles()) {
    for (const v1::Replica& replica : role.replicas()) {
      if (!replica.has_node()) continue;
      std::vector<std::string> indices;
      for (const uint32_t index : replica.gpu_indices()) indices.push_back(std::to_string(index));
      table.Add({role.name(), std::to_string(replica.id()), replica.job_id(), replica.node(),
                 replica.has_cpus() ? Count(replica.cpus()) : "-",
                 replica.has_memory_bytes() ? FormatBytes(replica.memory_bytes()) : "-",
                 replica.has_gpus() ? Count(replica.gpus()) : "-",
                 indices.empty() ? "-" : Join(indices, ",")});
    }
  }
  AppendParagraph(lines, table.Draw(style));
}

void AppendSteps(const v1::Job& job, const Style& style, Lines& lines) {
  Table table({Fixed("STEP"), Elastic("NAME"), Fixed("STATE"), Elastic("NODES"), Note("EXIT")});
  for (const v1::Step& step : job.steps())
    table.Add({step.id(), step.name(), step.state(), Hostlist(step.nodes()), step.exit_text()});
  AppendParagraph(lines, table.Draw(style));
}

// Nothing for another user's job, or a file that cannot be read here.
void AppendLogEnd(const v1::Job& job, const Style& style, Lines& lines) {
  absl::StatusOr<LogFile> log = LogFile::Open(job, job.stderr_path());
  if (!log.ok()) return;
  log->SeekToLast(kLogLines);
  const std::string text = log->Read(/*is_complete=*/true).value_or("");
  const std::vector<std::string_view> last = Split(text, "\n");
  if (last.empty()) return;
  Lines shown = {Text("The end of " + job.stderr_path(), Color::kBold)};
  for (const std::string_view line : std::span(last).last(std::min(last.size(), kLogLines)))
    shown.push_back(
        Text(absl::StrReplaceAll(std::string(line), {{"\t", "  "}})).Clipped(style.width, style));
  AppendParagraph(lines, shown);
}

class JobView : public View {
  Flags flags() override {
    return {
        {"ID", "TEXT", "Such as 7, 14_5 or 17+1", &ids_, FlagRules{FlagRules::kExactlyOne}},
        {"--at", "WHEN", "The job that had the id then, as Slurm reuses ids", PastTimeReader(at_)},
        {"-r,--array", "", "Also each task of a long array, with its nodes and steps",
         &each_task_}};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    v1::GetJobRequest request;
    request.set_id(OneJobId(ToText(ids_.at(0))));
    if (const auto at = ParsePastTime(at_, std::time(nullptr)))
      request.mutable_at()->set_seconds(*at);
    // Detail costs a lookup, which --watch would repeat without end.
    request.set_detail(!output.watch);
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::GetJobResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    const v1::Job& job = reply.job();
    Screen screen{.data_time = job.observed_at().seconds(), .hides_age = job.has_end_time()};
    AppendFacts(job, style, screen.lines);
    AppendUsage(job, style, screen.lines);
    AppendFindings(job, style, screen.lines);
    if (IsLongArray(job) && !each_task_) {
      AppendParagraph(
          screen.lines,
          {{fmt::format("`slurmlens job {} --array` lists its tasks.", job.id()), Color::kDim}});
      return screen;
    }
    if (!job.members().empty()) AppendParagraph(screen.lines, JobTable(job.members(), style));
    if (!job.nodes().empty()) AppendReplicas(job, style, screen.lines);
    if (!job.runs().empty() && job.runs(0).requeued())
      AppendParagraph(screen.lines, RunTable(job.runs(), RunsOf::kOneJob, style));
    if (!job.steps().empty()) AppendSteps(job, style, screen.lines);
    if (job.phase() == "FAILED" && job.has_start_time() && job.members().empty())
      AppendLogEnd(job, style, screen.lines);
    return screen;
  }

  Words ids_;
  std::string at_;
  bool each_task_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeJob() { return std::make_unique<JobView>(); }

}  // namespace slurmlens::cli
