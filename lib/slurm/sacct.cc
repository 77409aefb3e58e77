#include "slurm/sacct.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/job_id.h"
#include "slurm/job_table.h"
#include "slurm/steps.h"
#include "slurm/table.h"

namespace slurmlens::slurm {
namespace {

struct Sacct {
  enum {
    kId,
    kRawId,
    kUser,
    kAccount,
    kPartition,
    kState,
    kExitCode,
    kSubmit,
    kStart,
    kEnd,
    kTimeLimit,
    kNodes,
    kAskedTres,
    kTres,
    kWorkDir,
    kName,
    kUid,
    kQos
  };
};

struct SacctRows {
  std::vector<std::string_view> fields;
  size_t columns = 0;

  size_t size() const { return fields.size() / columns; }
  Fields operator[](size_t row) const { return Fields(fields).subspan(row * columns, columns); }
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
  SacctRows rows{.columns = 1};
  for (size_t at = first; (at = output.find(delimiter, at)) < header_end; at += delimiter.size())
    ++rows.columns;
  if (rows.columns <= Sacct::kName) return absl::DataLossError("the output has too few columns");
  for (std::string_view rest = output.substr(header_end + 1); !rest.empty();) {
    size_t end = rest.find(delimiter);
    const bool last = (rows.fields.size() + 1) % rows.columns == 0;
    if (last) end = rest.substr(0, end).rfind('\n');
    if (end == rest.npos) return CutOff(output);
    rows.fields.push_back(rest.substr(0, last && end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
    rest.remove_prefix(end + (last ? 1 : delimiter.size()));
  }
  if (rows.fields.size() % rows.columns != 0) return CutOff(output);
  return rows;
}

bool IsStepRow(Fields row) { return Contains(row[Sacct::kRawId], '.'); }

absl::Status AddAccountedJob(Fields row, uint8_t batch_signal, JobTableBuilder& builder) {
  const auto column = [&](size_t i) { return i < row.size() ? row[i] : ""; };
  Job job{.raw_id = ParseNumber<uint32_t>(row[Sacct::kRawId]).value_or(0),
          .name = row[Sacct::kName],
          .user = row[Sacct::kUser],
          .uid = ParseNumber<uint32_t>(column(Sacct::kUid)),
          .account = row[Sacct::kAccount],
          .qos = column(Sacct::kQos),
          .submit_time = ParseTime(row[Sacct::kSubmit]),
          .start_time = ParseTime(row[Sacct::kStart]),
          .end_time = ParseTime(row[Sacct::kEnd]),
          .time_limit_seconds = ParseTimeLimit(row[Sacct::kTimeLimit]),
          .work_dir = row[Sacct::kWorkDir]};
  if (job.raw_id == 0) return Invalid("bad job id {}", Quoted(row[Sacct::kRawId]));

  JobFields fields{
      .state = row[Sacct::kState],
      .partitions = row[Sacct::kPartition],
      .nodes = row[Sacct::kNodes],
      .resources = {.tres = row[row[Sacct::kTres].empty() ? Sacct::kAskedTres : Sacct::kTres]},
      .exit_status = ParseExitStatus(row[Sacct::kExitCode])};
  // A killed job reads 0:0. The signal is on its batch step.
  if (fields.exit_status == ExitStatus{}) fields.exit_status->signal = batch_signal;
  auto [id, tasks] = Cut(row[Sacct::kId], '[');  // "14_[2-9%2]"
  fields.task_list = Cut(tasks, ']').first;
  if (!tasks.empty()) id = Cut(id, '_').first;
  ASSIGN_OR_RETURN(job.id, ParseJobId(id));
  return builder.Add(job, fields);
}

}  // namespace

absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output) {
  ASSIGN_OR_RETURN(const SacctRows rows, SplitRows(output));
  AccountedJobs accounted;
  absl::flat_hash_map<std::string_view, uint8_t> batch_signals;
  RecordCount count;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Fields row = rows[i];
    if (!IsStepRow(row)) continue;
    auto step = ReadStep(row[Sacct::kId], row[Sacct::kName], row[Sacct::kState], row[Sacct::kNodes],
                         row[Sacct::kStart]);
    count.Add(step.status());
    if (!step.ok()) continue;
    if (step->number == "batch") {
      batch_signals[Cut(row[Sacct::kRawId], '.').first] =
          ParseExitStatus(row[Sacct::kExitCode]).value_or(ExitStatus{}).signal;
    }
    accounted.steps.push_back(std::move(step.value()));
  }
  JobTableBuilder builder;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!IsStepRow(rows[i]))
      count.Add(AddAccountedJob(rows[i], batch_signals[rows[i][Sacct::kRawId]], builder));
  }
  ASSIGN_OR_RETURN(Skipped skipped, count.Finish());
  accounted.jobs = std::move(builder).Build(std::move(skipped));
  return accounted;
}

}  // namespace slurmlens::slurm
