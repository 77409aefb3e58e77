#include "slurm/squeue.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values.h"

namespace slurmlens::slurm {
namespace {

// Append only: recorded outputs are read by position.
constexpr std::string_view kFields[] = {
    "JobID",         "JobArrayID",   "ArrayJobID",   "ArrayTaskID",   "HetJobID",
    "HetJobOffset",  "Name",         "UserName",     "UserID",        "Account",
    "QOS",           "Partition",    "State",        "Reason",        "NodeList",
    "SchedNodes",    "NumNodes",     "NumCPUs",      "NumTasks",      "Sockets",
    "MinMemory",     "tres-alloc",   "tres-per-job", "tres-per-node", "tres-per-socket",
    "tres-per-task", "SubmitTime",   "EligibleTime", "StartTime",     "EndTime",
    "TimeLimit",     "PriorityLong", "Dependency",   "Reservation",   "RestartCnt",
    "exit_code",     "Command",      "WorkDir",      "STDOUT",        "STDERR",
    "Comment",       "Feature",      "OverSubscribe"};
enum Column {
  kRawId,
  kDisplayId,
  kArrayId,
  kArrayTask,
  kHetId,
  kHetOffset,
  kName,
  kUser,
  kUid,
  kAccount,
  kQos,
  kPartition,
  kState,
  kReason,
  kNodes,
  kScheduledNodes,
  kNodeCount,
  kCpus,
  kTasks,
  kSockets,
  kMinMemory,
  kTres,
  kPerJob,
  kPerNode,
  kPerSocket,
  kPerTask,
  kSubmit,
  kEligible,
  kStart,
  kEnd,
  kTimeLimit,
  kPriority,
  kDependency,
  kReservation,
  kRestarts,
  kExitCode,
  kCommand,
  kWorkDir,
  kStdout,
  kStderr,
  kComment,
  kConstraint,
  kOverSubscribe  // Recorded outputs may end before this column.
};

// A pending job's node count can be a range, of which the start is what it needs. A count
// that Slurm does not know is printed as the number NO_VAL.
std::optional<uint32_t> Count(std::string_view text) {
  const auto count = ParseNumber<uint32_t>(Cut(text, '-').first);
  return count && *count < UINT32_MAX - 1 ? count : std::nullopt;
}

absl::Status ReadId(Fields row, Job& job, JobFields& fields) {
  job.raw_id = ParseNumber<uint32_t>(row[kRawId]).value_or(0);
  if (job.raw_id == 0) return Invalid("bad job id {}", Quoted(row[kRawId]));
  job.id = {job.raw_id};
  const auto het_id = ParseNumber<uint32_t>(row[kHetId]);
  const auto het_offset = ParseNumber<uint32_t>(row[kHetOffset]);
  if (het_id && het_offset && *het_id != 0) {
    job.id = {*het_id, JobId::Kind::kComponent, *het_offset};
  } else if (!ValueOrEmpty(row[kArrayTask]).empty()) {
    const auto array_id = ParseNumber<uint32_t>(row[kArrayId]);
    if (!array_id) return Invalid("bad array id {}", Quoted(row[kArrayId]));
    // A remainder of one task prints as a plain number. Only the brackets in "14_[9]" tell.
    const auto task = ParseNumber<uint32_t>(row[kArrayTask]);
    if (task && !row[kDisplayId].ends_with(']')) {
      job.id = {*array_id, JobId::Kind::kArrayTask, *task};
    } else {
      job.id = {*array_id};
      fields.task_list = row[kArrayTask];
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string SqueueFormat(std::string_view separator, std::string_view version) {
  auto fields = std::to_array(kFields);
  // 26.05 moved --exclusive=user to a field that earlier releases refuse.
  if (const auto known = ParseVersion(version); known && known->release >= 2605) {
    fields[kOverSubscribe] = "Exclusive";
  }
  return TableFormat(fields, separator);
}

SqueueReader::SqueueReader()
    : table_(kOverSubscribe, [this](Fields row) { return ReadRow(row); }) {}

absl::Status SqueueReader::ReadRow(Fields row) {
  Job job{.owns_nodes = row.size() > kOverSubscribe && row[kOverSubscribe] == "USER",
          .name = row[kName],
          .user = row[kUser],
          .uid = ParseNumber<uint32_t>(row[kUid]),
          .account = row[kAccount],
          .qos = row[kQos],
          .dependency = row[kDependency],
          .node_count = Count(row[kNodeCount]),
          .cpus = Count(row[kCpus]),
          .submit_time = ParseTime(row[kSubmit]),
          .eligible_time = ParseTime(row[kEligible]),
          .start_time = ParseTime(row[kStart]),
          .end_time = ParseTime(row[kEnd]),
          .time_limit_seconds = ParseTimeLimit(row[kTimeLimit]),
          .priority = ParseNumber<uint32_t>(row[kPriority]),
          .restart_count = ParseNumber<uint32_t>(row[kRestarts]),
          .command = row[kCommand],
          .work_dir = row[kWorkDir],
          .stdout_path = row[kStdout],
          .stderr_path = row[kStderr]};
  JobFields fields{.state = row[kState],
                   .reason = row[kReason],
                   .partitions = row[kPartition],
                   .nodes = row[kNodes],
                   .scheduled_nodes = row[kScheduledNodes],
                   .constraint = row[kConstraint],
                   .resources = {.tres = row[kTres],
                                 .per_job = row[kPerJob],
                                 .per_node = row[kPerNode],
                                 .per_socket = row[kPerSocket],
                                 .per_task = row[kPerTask],
                                 .nodes = job.node_count.value_or(1),
                                 .sockets_per_node = Count(row[kSockets]).value_or(1),
                                 .tasks = Count(row[kTasks]).value_or(1)},
                   .exit_status = ParseExitStatus(row[kExitCode])};
  RETURN_IF_ERROR(ReadId(row, job, fields));
  return builder_.Add(job, fields);
}

absl::StatusOr<JobTable> SqueueReader::Finish() && {
  ASSIGN_OR_RETURN(Skipped skipped, table_.Finish());
  return std::move(builder_).Build(std::move(skipped));
}

}  // namespace slurmlens::slurm
