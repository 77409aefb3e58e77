#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

// As squeue takes them.
constexpr std::pair<std::string_view, std::string_view> kStateCodes[] = {
    {"PD", "PENDING"},         {"R", "RUNNING"},         {"S", "SUSPENDED"},
    {"CG", "COMPLETING"},      {"CD", "COMPLETED"},      {"CF", "CONFIGURING"},
    {"CA", "CANCELLED"},       {"F", "FAILED"},          {"TO", "TIMEOUT"},
    {"NF", "NODE_FAIL"},       {"PR", "PREEMPTED"},      {"BF", "BOOT_FAIL"},
    {"DL", "DEADLINE"},        {"OOM", "OUT_OF_MEMORY"}, {"RQ", "REQUEUED"},
    {"RH", "REQUEUE_HOLD"},    {"SE", "SPECIAL_EXIT"},   {"ST", "STOPPED"},
    {"SUCCEEDED", "COMPLETED"}};

void AskForStates(const std::vector<std::string>& words, v1::ListJobsRequest& request) {
  if (words.empty()) {
    for (const char* phase : {"RUNNING", "SUSPENDED", "PENDING", "UNKNOWN"})
      request.add_phase(phase);
  }
  for (const std::string& word : words) {
    if (EqualsIgnoringCase(word, "all")) return request.clear_state();
    const auto* code = std::ranges::find_if(
        kStateCodes, [&](const auto& row) { return EqualsIgnoringCase(row.first, word); });
    request.add_state(code == std::end(kStateCodes) ? word : std::string(code->second));
  }
}

std::string CodeOf(const std::string& state) {
  for (const auto& [code, name] : kStateCodes) {
    if (name == state) return std::string(code);
  }
  return state;
}

// Slurm does not say for how long a suspended job has run.
Text Elapsed(const v1::Job& job) {
  if (!job.has_start_time() || job.phase() == "SUSPENDED") return {"-", Color::kDim};
  const int64_t end = (job.has_end_time() ? job.end_time() : job.observed_at()).seconds();
  return FormatSeconds(std::max<int64_t>(end - job.start_time().seconds(), 0));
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
               {"NODES(REASON)", Column::kElastic}});
  for (const v1::Job& job : jobs) {
    // One ragged array would otherwise push every row's columns apart.
    const bool long_id = job.array_task_ids().size() > 16;
    table.Add({long_id ? fmt::format("{}_[{} tasks]", job.id(), job.array_tasks()) : IdOf(job),
               Join(job.partitions(), ","),
               job.user(),
               job.name(),
               {narrow ? CodeOf(job.state()) : job.state(), ColorOfPhase(job.phase())},
               {GpusOf(job), GpusOf(job) == "0" ? Color::kDim : Color::kPlain},
               Elapsed(job),
               job.phase() == "PENDING" ? "(" + (job.has_reason() ? job.reason() : "None") + ")"
                                        : Hostlist(job.nodes())});
  }
  table.AppendTo(lines, style);
}

absl::StatusOr<Screen> JobsView(Client& client, const Arguments& arguments, const Style& style) {
  v1::ListJobsRequest request;
  request.set_user(arguments.me ? OwnName() : arguments.user);
  if (arguments.me && request.user().empty())
    return Invalid("--me: the system has no name for your account; use -u");
  request.set_partition(arguments.partition);
  request.set_page_size(10000);
  AskForStates(arguments.states, request);
  ASSIGN_OR_RETURN(const auto reply, client.List<v1::ListJobsResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  Screen screen;
  AppendJobs(reply.jobs(), style, screen.lines);
  return screen;
}

}  // namespace slurmlens::cli
