#include "slurm/commands/squeue.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/records/job_columns.h"
#include "slurm/text/wrappers.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Every recorded output has this many: those before OverSubscribe.
constexpr size_t kMinSqueueColumns = 42;

// A release refuses a field that it does not have, so it is asked for JobID in its place.
std::string_view FieldIn(int release, std::string_view field) {
  // Before 26.05, OverSubscribe also says whether a job is exclusive: USER, or NO for its nodes.
  if (field == "Exclusive") return release >= 2605 ? field : "OverSubscribe";
  if (field == "OldOverSubscribe") return release >= 2605 ? "JobID" : "OverSubscribe";
  if (field == "ExcNodes") return release >= 2405 ? field : "JobID";
  return field == "SLUID" && release < 2511 ? "JobID" : field;
}

// In the order of v1::SqueueColumns.
constexpr std::string_view kPassedOn =
    "NumTasks Sockets tres-alloc tres-per-job tres-per-socket tres-per-task OverSubscribe ReqNodes "
    "ExcNodes cpus-per-task Licenses MinCPUs Threads MinTmpDisk Contiguous GroupID Nice WCKey "
    "Cores "
    "CoreSpec";

std::vector<std::string_view> ColumnNames() {
  std::vector<std::string_view> names;
  for (const JobColumn& column : JobColumns()) {
    if (!column.squeue.empty()) names.push_back(column.squeue);
  }
  return names;
}

// As JobScript::squeue_words.
void JoinPassedOn(Fields row, std::string& words) {
  static const auto kPlaces = [] {
    const std::vector<std::string_view> names = ColumnNames();
    std::vector<std::pair<size_t, bool>> places;
    for (const std::string_view name : Split(kPassedOn, " "))
      places.emplace_back(std::ranges::find(names, name) - names.begin(), FieldIn(0, name) != name);
    return places;
  }();
  words.clear();
  for (const auto& [place, may_be_id] : kPlaces) {
    const bool is_given = place < row.size() && !(may_be_id && row[place] == row[0]);
    words.append(is_given ? row[place] : JobScript::kNoWord).push_back(JobScript::kEndOfWord);
  }
}

absl::Status ReadId(JobRecord& record) {
  const JobIdFields& id = record.id;
  Job& job = record.job;
  job.raw_id = ParseNumber<uint32_t>(id.raw).value_or(0);
  if (job.raw_id == 0) return Invalid("bad job id {}", Quoted(id.raw));
  job.id = {job.raw_id};
  const auto het_id = ParseNumber<uint32_t>(id.het);
  const auto het_offset = ParseNumber<uint32_t>(id.het_offset);
  if (het_id && het_offset && *het_id != 0) {
    job.id = {*het_id, JobId::Kind::kComponent, *het_offset};
  } else if (!ValueOrEmpty(id.array_task).empty()) {
    const auto array_id = ParseNumber<uint32_t>(id.array);
    if (!array_id) return Invalid("bad array id {}", Quoted(id.array));
    // A remainder of one task prints as a plain number. Only the brackets in "14_[9]" tell.
    const auto task = ParseNumber<uint32_t>(id.array_task);
    if (task && !id.display.ends_with(']')) {
      job.id = {*array_id, JobId::Kind::kArrayTask, *task};
    } else {
      job.id = {*array_id};
      record.fields.task_list = id.array_task;
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string SqueueFormat(std::string_view separator, int release) {
  std::vector<std::string_view> names = ColumnNames();
  for (std::string_view& name : names) name = FieldIn(release, name);
  return TableFormat(names, separator);
}

std::string_view AllStates(int release) {
  // In 21.08 "all" leaves out most states that are flags, such as REQUEUE_HOLD.
  if (release == 0 || release >= 2205) return "all";
  return "PD,R,S,CD,CA,F,TO,NF,PR,BF,DL,OOM,CG,CF,RV,SE,RD,RH,RQ,RF,RS,SI,SO,ST";
}

SqueueReader::SqueueReader(const GpuGres& gpu_gres)
    : builder_(gpu_gres), table_(kMinSqueueColumns, [this](Fields row) { return ReadRow(row); }) {}

absl::Status SqueueReader::ReadRow(Fields row) {
  JobRecord record{builder_};
  auto field = row.begin();
  for (const JobColumn& column : JobColumns()) {
    if (column.squeue.empty() || field == row.end()) continue;
    if (column.read_text != nullptr) column.read_text(*field, record);
    ++field;
  }
  JoinPassedOn(row, words_);
  record.fields.script.squeue_words = builder_.Intern(words_);
  RETURN_IF_ERROR(ReadId(record));
  if (!record.job.submit_time && std::ranges::any_of(row, IsCalendarTime))
    has_calendar_times_ = true;
  return builder_.Add(record.job, record.fields);
}

absl::StatusOr<JobTable> SqueueReader::Finish() && {
  ASSIGN_OR_RETURN(Skipped skipped, table_.Finish());
  JobTable table = std::move(builder_).Build(std::move(skipped));
  if (has_calendar_times_) {
    table.warnings.push_back(
        {"times_unknown",
         "jobs have no times, because " + MessageOf(VariableWasLost("SLURM_TIME_FORMAT"))});
  }
  return table;
}

}  // namespace slurmlens::slurm
