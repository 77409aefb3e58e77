#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kLabelWidth = 16;

std::string MemberCounts(const v1::Job& job) {
  std::vector<std::string> counts;
  for (const auto& [phase, count] :
       std::map(job.member_counts().begin(), job.member_counts().end())) {
    counts.push_back(fmt::format("{} {}", count, ToLower(phase)));
  }
  return Join(counts, ", ");
}

void AppendFacts(const v1::Job& job, const Style& style, Lines& lines) {
  const auto label = [](std::string_view name) {
    return Text(name, Color::kBold) + Spaces(kLabelWidth - name.size());
  };
  const auto fact = [&](std::string_view name, const std::string& value,
                        Color color = Color::kPlain) {
    if (!value.empty()) lines.push_back(label(name) + Text(value, color));
  };
  const auto time = [&](std::string_view name, const google::protobuf::Timestamp& when) {
    if (when.seconds() != 0) fact(name, LocalTime(when));
  };
  const std::string each = job.array_tasks() > 1 ? " for each task" : "";
  fact("Job", job.id());
  fact("Name", job.name());
  fact("State", OutcomeOf(job) + (job.has_reason() ? " (" + job.reason() + ")" : ""),
       ColorOfPhase(job.phase()));
  if (job.has_explanation())
    std::ranges::copy(Wrap(label(job.phase() == "PENDING" ? "Why it waits" : "Why"),
                           WithLocalTimes(job.explanation()), kLabelWidth, style),
                      std::back_inserter(lines));
  // A command is never wrapped, so that it can be pasted.
  if (job.advice().starts_with("scontrol ")) {
    fact("To start now", job.advice(), Color::kGreen);
  } else if (job.has_advice()) {
    std::ranges::copy(Wrap(label("Advice"), job.advice(), kLabelWidth, style),
                      std::back_inserter(lines));
  }
  fact(job.has_array_tasks() ? "Tasks" : "Components", MemberCounts(job));
  fact("User", job.user());
  fact("Account", job.account());
  fact("QOS", job.qos());
  fact("Partition", Join(job.partitions(), ","));
  fact("Reservation", job.reservation());
  fact("Nodes", job.nodes().empty() && job.has_node_count()
                    ? std::to_string(job.node_count()) + each
                    : Hostlist(job.nodes()));
  fact("GPUs", GpusOf(job) + each);
  if (job.has_cpus()) fact("CPUs", std::to_string(job.cpus()) + each);
  if (job.has_memory_bytes()) fact("Memory", FormatBytes(job.memory_bytes()) + each);
  if (job.has_time_limit_seconds()) fact("Time limit", FormatSeconds(job.time_limit_seconds()));
  time("Submitted", job.submit_time());
  time("Expected start", job.expected_start_time());
  time("Started", job.start_time());
  time("Ends by", job.expected_end_time());
  if (job.preemptible()) fact("Preemptible", "yes", Color::kYellow);
  time("Ended", job.end_time());
  if (job.has_priority() && job.phase() == "PENDING")
    fact("Priority", std::to_string(job.priority()));
  if (job.restart_count() > 0) fact("Restarts", std::to_string(job.restart_count()));
  fact("Dependency", job.dependency());
  fact("Command", job.command());
  fact("Directory", job.work_dir());
  fact("Output", job.stdout_path());
  if (job.stderr_path() != job.stdout_path()) fact("Errors", job.stderr_path());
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
  request.set_id(arguments.ids.at(0));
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
