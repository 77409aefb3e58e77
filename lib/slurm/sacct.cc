#include "slurm/sacct.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/job_columns.h"
#include "slurm/job_id.h"
#include "slurm/steps.h"
#include "slurm/table.h"

namespace slurmlens::slurm {
namespace {

// Every recorded output has these.
constexpr std::string_view kRequiredSacctColumns[] = {"JobName", "State", "NodeList", "Start",
                                                      "ExitCode"};

struct SacctRows {
  std::vector<std::string_view> titles;
  std::vector<std::string_view> fields;

  size_t size() const { return fields.size() / titles.size(); }
  Fields operator[](size_t row) const {
    return Fields(fields).subspan(row * titles.size(), titles.size());
  }
  // titles.size() if there is no such column.
  size_t IndexOf(std::string_view title) const {
    return std::ranges::find(titles, title) - titles.begin();
  }
};

// Users' fields can hold newlines, so a record is a count of delimiters. Its last field runs on
// into the next record's id, which holds none.
absl::StatusOr<SacctRows> SplitRows(std::string_view output) {
  const size_t second = output.find("JobIDRaw");
  const size_t first = output.substr(0, second).rfind("JobID");
  const size_t header_end = output.find('\n', second);
  if (first == output.npos || header_end == output.npos || first + 5 == second) {
    return absl::DataLossError("the output is not a table: " + Quoted(output));
  }
  const std::string_view delimiter = output.substr(first + 5, second - first - 5);
  SacctRows rows;
  for (size_t start = first; start < header_end;) {
    const size_t end = std::min(output.find(delimiter, start), header_end);
    rows.titles.push_back(Trim(output.substr(start, end - start)));
    start = end + delimiter.size();
  }
  for (const std::string_view title : kRequiredSacctColumns) {
    if (!Contains(rows.titles, title))
      return absl::DataLossError(fmt::format("the output has no column {}", title));
  }
  for (std::string_view rest = output.substr(header_end + 1); !rest.empty();) {
    size_t end = rest.find(delimiter);
    const bool last = (rows.fields.size() + 1) % rows.titles.size() == 0;
    if (last) end = rest.substr(0, end).rfind('\n');
    if (end == rest.npos) return CutOff(output);
    rows.fields.push_back(rest.substr(0, last && end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
    rest.remove_prefix(end + (last ? 1 : delimiter.size()));
  }
  if (rows.fields.size() % rows.titles.size() != 0) return CutOff(output);
  return rows;
}

absl::Status AddAccountedJob(JobRecord& record, uint8_t batch_signal) {
  Job& job = record.job;
  JobFields& fields = record.fields;
  job.raw_id = ParseNumber<uint32_t>(record.id.raw).value_or(0);
  if (job.raw_id == 0) return Invalid("bad job id {}", Quoted(record.id.raw));
  // A killed job reads 0:0. The signal is on its batch step.
  if (fields.exit_status == ExitStatus{}) fields.exit_status->signal = batch_signal;
  auto [id, tasks] = Cut(record.id.display, '[');  // "14_[2-9%2]"
  fields.task_list = Cut(tasks, ']').first;
  if (!tasks.empty()) id = Cut(id, '_').first;
  ASSIGN_OR_RETURN(job.id, ParseJobId(id));
  return record.builder.Add(job, fields);
}

}  // namespace

std::string SacctFormat() {
  std::string format = "JobID,JobIDRaw";  // The reader finds the delimiter between these two.
  for (const JobColumn& column : JobColumns()) {
    if (!column.sacct.empty() && !column.sacct.starts_with("JobID"))
      format.append(",").append(column.sacct);
  }
  return format;
}

absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output) {
  ASSIGN_OR_RETURN(const SacctRows rows, SplitRows(output));
  const auto raw_id = [&](size_t row) { return rows[row][1]; };
  AccountedJobs accounted;
  absl::flat_hash_map<std::string_view, uint8_t> batch_signals;
  RecordCount count;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!Contains(raw_id(i), '.')) continue;
    const auto field = [&](std::string_view title) { return rows[i][rows.IndexOf(title)]; };
    auto step = ReadStep(field("JobID"), field("JobName"), field("State"), field("NodeList"),
                         field("Start"));
    count.Add(step.status());
    if (!step.ok()) continue;
    if (step->number == "batch") {
      batch_signals[Cut(raw_id(i), '.').first] =
          ParseExitStatus(field("ExitCode")).value_or(ExitStatus{}).signal;
    }
    accounted.steps.push_back(std::move(step.value()));
  }
  std::vector<std::pair<const JobColumn*, size_t>> columns;
  for (const JobColumn& column : JobColumns()) {
    const size_t index = rows.IndexOf(column.sacct);
    if (!column.sacct.empty() && index < rows.titles.size()) columns.emplace_back(&column, index);
  }
  JobTableBuilder builder;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (Contains(raw_id(i), '.')) continue;
    JobRecord record{builder};
    for (const auto& [column, index] : columns) column->read_text(rows[i][index], record);
    count.Add(AddAccountedJob(record, batch_signals[raw_id(i)]));
  }
  ASSIGN_OR_RETURN(Skipped skipped, count.Finish());
  accounted.jobs = std::move(builder).Build(std::move(skipped));
  return accounted;
}

}  // namespace slurmlens::slurm
