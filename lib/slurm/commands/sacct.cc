// Accounting starts a new row, with a new submit time, each time that a job is requeued or
// resized. It also keeps the rows of older jobs that had the same id. So a job's rows are found by
// going back from its last, for as long as each row leads to the next.

#include "slurm/commands/sacct.h"

#include <deque>
#include <map>

#include "base/text.h"
#include "base/utf8.h"
#include "model/jobs/job_id.h"
#include "slurm/commands/steps.h"
#include "slurm/records/job_columns.h"
#include "slurm/records/job_state.h"
#include "slurm/text/sacct_rows.h"
#include "slurm/values/scalars.h"
#include "slurm/values/step_use.h"

namespace slurmlens::slurm {
namespace {

// A job never ends in the first two. It may end in the others, or be requeued.
constexpr std::string_view kPassingStates[] = {"REQUEUED", "RESIZING"};
constexpr std::string_view kInterruptedStates[] = {"NODE_FAIL", "PREEMPTED"};
// The next row starts when the epilog has run. Another name makes another job likelier.
constexpr uint64_t kMaxSecondsBetweenRows = 24 * 3600;
constexpr uint64_t kMaxSecondsBetweenNames = 600;

struct LaterColumn {
  std::string_view name;
  int release;  // The first that has it.
};
constexpr LaterColumn kLaterColumns[] = {
    {"FailedNode", 2302}, {"StdOut", 2405}, {"StdErr", 2405}, {"Restarts", 2411}};

// A job's row, and the rows of steps that follow it.
struct AccountedRow {
  JobRecord record;
  std::vector<Step> steps;
  uint8_t batch_signal = 0;

  std::string_view state() const { return StateWord(record.fields.state); }
};

absl::Status ReadAccountedId(JobRecord& record) {
  record.job.raw_id = ParseNumber<uint32_t>(record.id.raw).value_or(0);
  if (record.job.raw_id == 0) return Invalid("bad job id {}", Quoted(record.id.raw));
  auto [id, tasks] = Cut(record.id.display, '[');  // "14_[2-9%2]"
  record.fields.task_list = Cut(tasks, ']').first;
  if (!tasks.empty()) id = Cut(id, '_').first;
  ASSIGN_OR_RETURN(record.job.id, ParseJobId(id));
  return absl::OkStatus();
}

// The end of a job that was never eligible can reach slurmdbd before the job does. For some seconds
// its row then has root's uid and little else (seen on 22.05).
bool IsPlaceholder(const JobRecord& record) {
  return record.job.name == "allocation" && record.job.uid == 0U &&
         record.fields.partitions.empty();
}

// The rows with one number and raw id, earliest first.
using RowsByIds = std::map<std::pair<uint32_t, uint32_t>, std::vector<AccountedRow*>>;
// Numbers, each with a time at which a job with that number was submitted anew.
using Submissions = absl::flat_hash_set<std::pair<uint32_t, std::optional<UnixTime>>>;

bool MayLeadTo(const AccountedRow& row, const AccountedRow& next) {
  const Job& job = row.record.job;
  const Job& later = next.record.job;
  if (job.id != later.id || !HaveOneOwner(job, later)) return false;
  const bool is_passing = Contains(kPassingStates, row.state());
  if (is_passing && job.name == later.name) return true;
  // A runaway job has no end.
  const UnixTime end = job.end_time.value_or(job.start_time.value_or(job.submit_time.value_or(0)));
  return later.submit_time <= end + (is_passing || job.name == later.name
                                         ? kMaxSecondsBetweenRows
                                         : kMaxSecondsBetweenNames);
}

// An array's tasks are submitted together, so one task that no row leads to speaks for all.
Submissions FindSubmissions(const RowsByIds& by_ids) {
  Submissions submissions;
  for (const auto& [ids, rows] : by_ids) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || !MayLeadTo(*rows[i - 1], *rows[i]))
        submissions.emplace(ids.first, rows[i]->record.job.submit_time);
    }
  }
  return submissions;
}

bool LeadsTo(const AccountedRow& row, const AccountedRow& next, const Submissions& submissions) {
  const Job& later = next.record.job;
  if (!MayLeadTo(row, next)) return false;
  if (row.state() == "RESIZING") return true;
  if (later.restart_count) return later.restart_count > 0U;
  if (row.state() == "REQUEUED") return true;
  if (submissions.contains({later.id.number, later.submit_time})) return false;
  // Newer releases leave a finished job's row as it is when the job is requeued.
  return Contains(kInterruptedStates, row.state()) ||
         (later.id.kind == JobId::Kind::kArrayTask && row.record.job.name == later.name);
}

// Of the GPUs that a row before a resize has, and the last row lacks.
uint32_t ReleasedGpuSeconds(const AccountedRow& part, const AccountedRow& last) {
  const auto gpus_of = [](const JobRecord& record) {
    return ParseResources(record.fields.resources, record.builder.gpu_gres())
        .value_or(Resources())
        .gpus;
  };
  const Job& job = part.record.job;
  const int64_t seconds =
      job.start_time && job.end_time ? int64_t{*job.end_time} - *job.start_time : 0;
  return std::clamp<int64_t>((int64_t{gpus_of(part.record)} - gpus_of(last.record)) * seconds, 0,
                             INT32_MAX);
}

// The last row decides, and the earlier ones of the same job add to it. The rows of its last run
// are taken off `rows`.
absl::Status AddLastRun(std::span<AccountedRow* const>& rows, const Submissions& submissions,
                        bool is_one_run, std::vector<Step>& steps) {
  Job job = rows.back()->record.job;
  JobFields fields = rows.back()->record.fields;
  fields.is_one_run = is_one_run;
  size_t last_run = rows.size() - 1;  // The first row since the last requeue.
  uint32_t requeues = 0;
  for (size_t i = last_run; i > 0 && LeadsTo(*rows[i - 1], *rows[i], submissions); --i) {
    const Job& earlier = rows[i - 1]->record.job;
    fields.extras.first_submit_time = earlier.submit_time;
    if (rows[i - 1]->state() != "RESIZING") {
      ++requeues;
    } else if (last_run == i) {
      --last_run;
      fields.extras.released_gpu_seconds += ReleasedGpuSeconds(*rows[i - 1], *rows.back());
      job.submit_time = earlier.submit_time;
      job.eligible_time = earlier.eligible_time;
      if (earlier.start_time) job.start_time = earlier.start_time;
      if (fields.run_seconds)
        *fields.run_seconds += rows[i - 1]->record.fields.run_seconds.value_or(0);
    }
  }
  // A recording made without --duplicates shows no requeue, so none is not known to be 0.
  if (!job.restart_count && requeues > 0) job.restart_count = requeues;
  for (const AccountedRow* row : rows.subspan(last_run)) {
    // A killed job reads 0:0. The signal is on its batch step.
    if (fields.exit_status == ExitStatus{}) fields.exit_status->signal = row->batch_signal;
    for (const Step& step : row->steps) {
      steps.emplace_back(step).run_end = job.end_time.value_or(0);
      if (step.number != "batch") continue;
      if (!step.nodes.empty()) fields.batch_host = step.nodes[0];
      // The script runs on through a resize, but accounting may never end its step.
      if (step.state == "RESIZING") steps.back().state = rows.back()->state();
    }
  }
  return std::exchange(rows, rows.first(last_run)).back()->record.builder.Add(job, fields);
}

// Up to 25.05, `sacct` takes 128 off an exit code of 128 or more.
bool MayLack128(int release, uint8_t code, std::optional<uint8_t> signal, std::string_view state) {
  return release < 2511 && (code > 0 || (signal == 0 && state == "FAILED"));
}

void SetExit(const ExitStatus& exit, int release, Step& step) {
  step.exit_code = exit.code;
  if (MayBeSignal(exit) && step.state != "NODE_FAIL") step.signal = exit.signal;
  step.exit_code_uncertain = MayLack128(release, exit.code, exit.signal, step.state);
}

absl::Status AddStep(const SacctRows& rows, size_t row, int release, AccountedRow* of_job) {
  // An older recording lacks some columns.
  const auto field = [&](std::string_view title) {
    const size_t index = rows.IndexOf(title);
    return index < rows.titles.size() ? rows[row][index] : std::string_view();
  };
  ASSIGN_OR_RETURN(Step step, ReadStep(rows[row][0], field("JobName"), field("State"),
                                       field("NodeList"), field("Start")));
  if (of_job == nullptr) return absl::OkStatus();
  step.raw_id = of_job->record.job.raw_id;
  const std::optional<ExitStatus> exit = ParseExitStatus(field("ExitCode"));
  if (step.number == "batch") of_job->batch_signal = exit.value_or(ExitStatus{}).signal;
  step.end_time = ParseTime(field("End"));
  if (exit && step.end_time) SetExit(*exit, release, step);
  std::array<std::string_view, std::size(kStepUseColumns)> use;
  std::ranges::transform(kStepUseColumns, use.begin(), field);
  step.use = ParseStepUse(use, step.nodes.size());
  of_job->steps.push_back(std::move(step));
  return absl::OkStatus();
}

void MarkWhatIsUnknown(int release, bool has_steps, Job& job) {
  job.from_accounting = true;
  if (!job.exit_code || job.phase == Phase::kSucceeded || job.nodes.empty()) return;
  const bool reads_zero = job.exit_code == 0 && job.signal == 0;
  job.exit_code_uncertain = MayLack128(release, *job.exit_code, job.signal, job.state);
  if (reads_zero && !has_steps) job.signal.reset();
}

}  // namespace

std::string SacctFormat(int release) {
  std::string format = "JobID,JobIDRaw";  // The reader finds the delimiter between these two.
  for (const JobColumn& column : JobColumns()) {
    const std::string_view name = column.sacct;
    if (name.empty() || name.starts_with("JobID") || name == "UID") continue;
    const auto* late = std::ranges::find(kLaterColumns, name, &LaterColumn::name);
    if (late == std::end(kLaterColumns) || release >= late->release)
      format.append(",").append(name);
  }
  // The last column holds no user's text, so that a wrapper's line after it can be told apart.
  return fmt::format("{},{},UID", format, Join(kStepUseColumns, ","));
}

std::string SacctTime(UnixTime time) {
  std::string text = FormatUnixTime(time);
  text.pop_back();  // The Z.
  return text;
}

absl::StatusOr<AccountedJobs> ParseSacct(std::string_view output, const SacctOptions& options) {
  ASSIGN_OR_RETURN(const SacctRows rows, SplitSacct(output));
  std::vector<std::pair<const JobColumn*, size_t>> columns;
  for (const JobColumn& column : JobColumns()) {
    const size_t index = rows.IndexOf(column.sacct);
    if (!column.sacct.empty() && index < rows.titles.size()) columns.emplace_back(&column, index);
  }
  JobTableBuilder builder(options.gpu_gres);
  RecordCount count;
  std::deque<AccountedRow> job_rows;
  absl::flat_hash_map<std::string_view, AccountedRow*> last_by_raw_id;
  RowsByIds by_ids;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view raw_id = rows[i][1];
    if (Contains(raw_id, '.')) {
      count.Add(AddStep(rows, i, options.release, last_by_raw_id[Cut(raw_id, '.').first]));
      continue;
    }
    AccountedRow& row = job_rows.emplace_back(AccountedRow{{builder}});
    for (const auto& [column, index] : columns) column->read_text(rows[i][index], row.record);
    last_by_raw_id[raw_id] = &row;
    if (const absl::Status status = ReadAccountedId(row.record); !status.ok()) {
      count.Add(status);
    } else if (!IsPlaceholder(row.record)) {
      by_ids[{row.record.job.id.number, row.record.job.raw_id}].push_back(&row);
    }
  }
  AccountedJobs accounted;
  for (auto& [ids, same] : by_ids) {
    std::ranges::stable_sort(same, {},
                             [](const AccountedRow* row) { return row->record.job.submit_time; });
  }
  const Submissions submissions = FindSubmissions(by_ids);
  for (const auto& [ids, same] : by_ids) {
    std::span<AccountedRow* const> left = same;
    do {
      count.Add(AddLastRun(left, submissions, options.each_run, accounted.steps));
    } while (options.each_run && !left.empty());
  }
  ASSIGN_OR_RETURN(Skipped skipped, count.Finish());
  accounted.jobs = std::move(builder).Build(std::move(skipped));
  const bool has_steps = options.asked_for_steps || !accounted.steps.empty();
  for (Job& job : accounted.jobs.jobs) MarkWhatIsUnknown(options.release, has_steps, job);
  return accounted;
}

absl::Status SelectEndedJobs(std::string_view output, TimeRange range,
                             const std::function<void(std::string_view)>& sink) {
  ASSIGN_OR_RETURN(const SacctRows rows, SplitSacct(output));
  const size_t end_column = rows.IndexOf("End");
  const auto raw_id = [&](size_t row) { return Cut(rows[row][1], '.').first; };
  absl::flat_hash_set<std::string_view> ended;
  for (size_t i = 0; i < rows.size() && end_column < rows.titles.size(); ++i) {
    const std::optional<UnixTime> end = ParseTime(rows[i][end_column]);
    if (end >= range.from && end <= range.to) ended.insert(raw_id(i));
  }
  const auto send = [&](Fields row) {
    sink({row.front().data(), row.back().data() + row.back().size()});
    sink("\n");
  };
  send(rows.titles);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (ended.contains(raw_id(i))) send(rows[i]);
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::slurm
