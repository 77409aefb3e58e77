#include "base/text.h"
#include "base/utf8.h"
#include "facts.h"
#include "gpu_usage_words.h"
#include "job_ids.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

std::string MemberCounts(const v1::Job& job) {
  std::vector<std::string> counts;
  for (const auto& [phase, count] :
       std::map(job.member_counts().begin(), job.member_counts().end())) {
    counts.push_back(fmt::format("{} {}", count, ToLower(phase)));
  }
  return Join(counts, ", ");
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
  facts.AddWrapped(job.phase() == "PENDING" ? "Why it waits" : "Why", ExplanationOf(job));
  if (job.advice_is_command()) {
    facts.Add("To start now", job.advice(), Color::kGreen);
  } else {
    facts.AddWrapped("Advice", job.advice());
  }
  facts.Add(job.has_array_tasks() ? "Tasks" : "Components", MemberCounts(job));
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
  facts.AddTime("Expected start", job.expected_start_time());
  facts.AddTime("Started", job.start_time());
  facts.AddTime("Ends by", job.expected_end_time());
  if (job.preemptible()) facts.Add("Preemptible", "yes", Color::kYellow);
  facts.AddTime("Ended", job.end_time());
  if (job.has_priority() && job.phase() == "PENDING")
    facts.Add("Priority", std::to_string(job.priority()));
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
  Table table({{"ROLE", Column::kElastic},
               {"REPLICA", Column::kNumber},
               {"JOBID"},
               {"NODE"},
               {"CPUS", Column::kNumber},
               {"MEM", Column::kNumber},
               {"GPUS", Column::kNumber},
               {"GPU_INDICES", Column::kElastic}});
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
  lines.emplace_back();
  table.AppendTo(lines, style);
}

void AppendSteps(const v1::Job& job, const Style& style, Lines& lines) {
  Table table({{"STEP"}, {"NAME", Column::kElastic}, {"STATE"}, {"NODES", Column::kElastic}});
  for (const v1::Step& step : job.steps())
    table.Add({step.id(), step.name(), step.state(), Hostlist(step.nodes())});
  lines.emplace_back();
  table.AppendTo(lines, style);
}

}  // namespace

absl::StatusOr<Screen> JobView(Client& client, const Arguments& arguments, const Style& style) {
  v1::GetJobRequest request;
  request.set_id(OneJobId(ToText(arguments.ids.at(0))));
  request.set_detail(
      !arguments.watch);  // Detail costs a lookup, which --watch would repeat without end.
  ASSIGN_OR_RETURN(const auto reply, client.Call<v1::GetJobResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  const v1::Job& job = reply.job();
  Screen screen;
  AppendFacts(job, style, screen.lines);
  if (!job.members().empty()) {
    screen.lines.emplace_back();
    AppendJobs(job.members(), style, screen.lines);
  }
  if (!job.nodes().empty()) AppendReplicas(job, style, screen.lines);
  if (!job.steps().empty()) AppendSteps(job, style, screen.lines);
  return screen;
}

}  // namespace slurmlens::cli
