#include "slurm/commands/job_states.h"

#include "base/utf8.h"
#include "model/jobs/job_id.h"
#include "slurm/records/job_table.h"

namespace slurmlens::slurm {
namespace {

// Such as "16|14_1|RUNNING" or "14|14_[2-9]|PENDING".
bool AddState(std::string_view line, JobTableBuilder& builder) {
  const auto [raw, rest] = Cut(line, '|');
  auto [text, state] = Cut(rest, '|');
  std::string_view tasks;
  if (const size_t open = text.find("_["); open != text.npos && text.ends_with(']')) {
    tasks = text.substr(open + 2, text.size() - open - 3);
    text = text.substr(0, open);
  }
  const std::optional<uint32_t> raw_id = ParseNumber<uint32_t>(raw);
  const absl::StatusOr<JobId> id = ParseJobId(text);
  return raw_id && id.ok() &&
         builder.Add({.id = *id, .raw_id = *raw_id}, {.task_list = tasks, .state = state}).ok();
}

}  // namespace

absl::StatusOr<JobTable> ParseJobStates(std::string_view output) {
  JobTableBuilder builder({});
  for (const std::string_view line : Split(output, "\r\n")) {
    if (!AddState(line, builder)) return absl::DataLossError(Quoted(line) + " is no job's state");
  }
  return std::move(builder).Build({});
}

}  // namespace slurmlens::slurm
