#include "squeue/fields.h"

#include <grp.h>

#include <ctime>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "display/words.h"

namespace slurmlens::cli {
namespace {

using v1::Job;

constexpr std::pair<std::string_view, std::string_view> kStateCodes[] = {
    {"PD", "PENDING"},         {"R", "RUNNING"},         {"S", "SUSPENDED"},
    {"CG", "COMPLETING"},      {"CD", "COMPLETED"},      {"CF", "CONFIGURING"},
    {"CA", "CANCELLED"},       {"F", "FAILED"},          {"TO", "TIMEOUT"},
    {"NF", "NODE_FAIL"},       {"PR", "PREEMPTED"},      {"BF", "BOOT_FAIL"},
    {"DL", "DEADLINE"},        {"OOM", "OUT_OF_MEMORY"}, {"RQ", "REQUEUED"},
    {"RH", "REQUEUE_HOLD"},    {"SE", "SPECIAL_EXIT"},   {"ST", "STOPPED"},
    {"RD", "RESV_DEL_HOLD"},   {"RF", "REQUEUE_FED"},    {"RS", "RESIZING"},
    {"RV", "REVOKED"},         {"SI", "SIGNALING"},      {"SO", "STAGE_OUT"},
    {"SUCCEEDED", "COMPLETED"}};

std::string OrNull(const std::string& text) { return text.empty() ? "(null)" : text; }

std::string NumberIf(bool is_known, uint64_t number) {
  return is_known ? std::to_string(number) : "N/A";
}

// "0:05", "1:00:00" or "2-00:00:00".
std::string ClockTime(int64_t seconds) {
  if (seconds < 0) return "INVALID";
  const int64_t days = seconds / 86400;
  const int64_t hours = seconds / 3600 % 24;
  const int64_t minutes = seconds / 60 % 60;
  if (days > 0) return fmt::format("{}-{:02}:{:02}:{:02}", days, hours, minutes, seconds % 60);
  if (hours > 0) return fmt::format("{}:{:02}:{:02}", hours, minutes, seconds % 60);
  return fmt::format("{}:{:02}", minutes, seconds % 60);
}

// Slurm's commands take a format of strftime from SLURM_TIME_FORMAT.
std::string CalendarTime(time_t seconds) {
  const char* wanted = std::getenv("SLURM_TIME_FORMAT");
  const bool is_format = wanted != nullptr && Contains(std::string_view(wanted), '%');
  return seconds == 0 ? "N/A" : FormatLocalTime(seconds, is_format ? wanted : "%FT%T");
}

// As of now, which is later than the daemon's reading.
std::optional<int64_t> TimeUsed(const Job& job) {
  if (!job.has_run_seconds()) return job.has_start_time() ? std::nullopt : std::optional(0);
  const int64_t since =
      job.state() == "RUNNING" ? std::time(nullptr) - job.observed_at().seconds() : 0;
  return static_cast<int64_t>(job.run_seconds()) + std::max<int64_t>(since, 0);
}

std::string TimeLeft(const Job& job) {
  if (!job.has_time_limit_seconds()) return "UNLIMITED";
  const std::optional<int64_t> used = TimeUsed(job);
  return used ? ClockTime(static_cast<int64_t>(job.time_limit_seconds()) - *used) : "N/A";
}

time_t StartOf(const Job& job) {
  if (job.has_start_time()) return job.start_time().seconds();
  // A job that was cancelled in the queue has its end there.
  return (job.has_end_time() ? job.end_time() : job.expected_start_time()).seconds();
}

std::string EndTime(const Job& job) {
  if (job.has_end_time()) return CalendarTime(job.end_time().seconds());
  if (job.has_expected_end_time()) return CalendarTime(job.expected_end_time().seconds());
  if (StartOf(job) == 0) return "N/A";
  if (!job.has_time_limit_seconds()) return job.has_start_time() ? "NONE" : "N/A";
  return CalendarTime(StartOf(job) + static_cast<time_t>(job.time_limit_seconds()));
}

// In the largest unit that leaves it whole, or half: "1000M", "64G", "1.50G".
std::string MinMemory(const Job& job) {
  if (!job.has_min_memory_bytes()) return "N/A";
  uint64_t halves = job.min_memory_bytes() / kMiB * 2;
  if (halves == 0) return "0";
  std::string_view units = "MGTP";
  for (; halves >= 2048 && halves % 1024 == 0 && units.size() > 1; halves /= 1024)
    units.remove_prefix(1);
  return fmt::format("{}{}{}", halves / 2, halves % 2 == 0 ? "" : ".50", units[0]);
}

std::string Reason(const Job& job) { return job.has_reason() ? job.reason() : "None"; }

std::string NodesOrReason(const Job& job) {
  const bool has_reason =
      job.phase() == "PENDING" ||
      Contains(std::array{"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "DEADLINE", "STAGE_OUT"},
               job.state());
  return has_reason ? "(" + Reason(job) + ")" : Hostlist(job.nodes());
}

std::string ArrayTasks(const Job& job) {
  if (job.has_array_task_ids()) return job.array_task_ids();
  return job.has_array_tasks() ? std::string(Cut(job.id(), '_').second) : "N/A";
}

std::string ScaledPriority(const Job& job) {
  return job.has_priority() ? fmt::format("{:.14f}", job.priority() / double{UINT32_MAX}) : "N/A";
}

template <int kNumber>
std::string PassedOn(const Job& job) {
  const auto* field = v1::SqueueColumns::descriptor()->FindFieldByNumber(kNumber);
  const auto* columns = v1::SqueueColumns::GetReflection();
  return columns->HasField(job.squeue(), field) ? columns->GetString(job.squeue(), field) : "N/A";
}

std::string SocketsCoresThreads(const Job& job) {
  const v1::SqueueColumns& columns = job.squeue();
  if (!columns.has_cores()) return "N/A";
  return fmt::format("{}:{}:{}", columns.sockets(), columns.cores(), columns.threads());
}

// As `squeue` does, it asks this host.
std::string GroupName(const Job& job) {
  static std::map<gid_t, std::string> names;
  const auto gid = ParseNumber<gid_t>(job.squeue().group_id());
  if (!gid) return "N/A";
  const auto [name, is_new] = names.try_emplace(*gid);
  if (is_new) {
    const group* entry = getgrgid(*gid);
    name->second = entry != nullptr ? entry->gr_name : std::to_string(*gid);
  }
  return name->second;
}

std::string PartOfComponentId(const Job& job, bool is_leader) {
  const auto [leader, offset] = Cut(job.id(), '+');
  return std::string(offset.empty() ? "N/A" : is_leader ? leader : offset);
}

std::string PendingTime(const Job& job) {
  const time_t until =
      job.has_start_time() || job.has_end_time() ? StartOf(job) : std::time(nullptr);
  return NumberIf(job.has_submit_time(), std::max<time_t>(until - job.submit_time().seconds(), 0));
}

constexpr SqueueField kSqueueFields[] = {
    {'a', "Account", "ACCOUNT", "account", "account",
     [](const Job& job) { return OrNull(job.account()); }},
    {'A', "JobID", "JOBID", "raw_id", "", [](const Job& job) { return job.raw_id(); }},
    {'b', "tres-per-node Gres", "TRES_PER_NODE", "gres_per_node", "",
     [](const Job& job) { return job.has_gres_per_node() ? job.gres_per_node() : "N/A"; }},
    {'C', "NumCPUs", "CPUS", "cpus", "cpus",
     [](const Job& job) { return NumberIf(job.has_cpus(), job.cpus()); }},
    {'D', "NumNodes", "NODES", "node_count", "node_count",
     [](const Job& job) { return NumberIf(job.has_node_count(), job.node_count()); }},
    {'e', "EndTime", "END_TIME",
     "start_time,end_time,expected_start_time,expected_end_time,time_limit_seconds", "end_time",
     EndTime},
    {'E', "Dependency", "DEPENDENCY", "dependency", "",
     [](const Job& job) { return OrNull(job.dependency()); }},
    {'f', "Feature", "FEATURES", "constraint", "",
     [](const Job& job) { return OrNull(job.constraint()); }},
    {'F', "ArrayJobID", "ARRAY_JOB_ID", "id,raw_id,array_tasks", "",
     [](const Job& job) {
       return job.has_array_tasks() ? std::string(Cut(job.id(), '_').first) : job.raw_id();
     }},
    {'i', "JobArrayID", "JOBID", "id,array_task_ids", "id", IdOf},
    {'j', "Name", "NAME", "name", "name", [](const Job& job) { return job.name(); }},
    {'k', "Comment", "COMMENT", "comment", "",
     [](const Job& job) { return OrNull(job.comment()); }},
    {'K', "ArrayTaskID", "ARRAY_TASK_ID", "id,array_task_ids,array_tasks", "", ArrayTasks},
    {'l', "TimeLimit", "TIME_LIMIT", "time_limit_seconds", "time_limit",
     [](const Job& job) {
       return job.has_time_limit_seconds()
                  ? ClockTime(static_cast<int64_t>(job.time_limit_seconds()))
                  : "UNLIMITED";
     },
     true},
    {'L', "TimeLeft", "TIME_LEFT", "state,start_time,run_seconds,observed_at,time_limit_seconds",
     "time_left", TimeLeft, true},
    {'m', "MinMemory", "MIN_MEMORY", "min_memory_bytes", "min_memory", MinMemory},
    {'M', "TimeUsed", "TIME", "state,start_time,run_seconds,observed_at", "run_time",
     [](const Job& job) {
       const std::optional<int64_t> used = TimeUsed(job);
       return used ? ClockTime(*used) : "N/A";
     },
     true},
    {'N', "NodeList", "NODELIST", "nodes", "nodes",
     [](const Job& job) { return Hostlist(job.nodes()); }, true},
    {'o', "Command", "COMMAND", "command", "",
     [](const Job& job) { return OrNull(job.command()); }},
    {'p', "Priority", "PRIORITY", "priority", "priority", ScaledPriority},
    {'P', "Partition", "PARTITION", "partitions", "partition",
     [](const Job& job) { return Join(job.partitions(), ","); }},
    {'q', "QOS", "QOS", "qos", "qos", [](const Job& job) { return OrNull(job.qos()); }},
    {'Q', "PriorityLong", "PRIORITY", "priority", "priority",
     [](const Job& job) { return NumberIf(job.has_priority(), job.priority()); }},
    {'r', "Reason", "REASON", "reason", "reason", Reason},
    {'R', "ReasonList", "NODELIST(REASON)", "phase,state,reason,nodes", "", NodesOrReason, true},
    {'S', "StartTime", "START_TIME", "start_time,end_time,expected_start_time", "start_time",
     [](const Job& job) { return CalendarTime(StartOf(job)); }},
    {'t', "StateCompact", "ST", "state", "state",
     [](const Job& job) { return CodeOfState(job.state()); }},
    {'T', "State", "STATE", "state", "state", [](const Job& job) { return job.state(); }},
    {'u', "UserName", "USER", "user", "user", [](const Job& job) { return job.user(); }},
    {'U', "UserID", "UID", "uid", "uid",
     [](const Job& job) { return NumberIf(job.has_uid(), job.uid()); }},
    {'v', "Reservation", "RESERVATION", "reservation", "reservation",
     [](const Job& job) { return OrNull(job.reservation()); }},
    {'V', "SubmitTime", "SUBMIT_TIME", "submit_time", "submit_time",
     [](const Job& job) { return CalendarTime(job.submit_time().seconds()); }},
    {'Y', "SchedNodes", "SCHEDNODES", "scheduled_nodes", "",
     [](const Job& job) { return OrNull(Hostlist(job.scheduled_nodes())); }, true},
    {'Z', "WorkDir", "WORK_DIR", "work_dir", "",
     [](const Job& job) { return OrNull(job.work_dir()); }},
    {'B', "BatchHost", "EXEC_HOST", "squeue", "",
     PassedOn<v1::SqueueColumns::kBatchHostFieldNumber>},
    {'c', "MinCPUs", "MIN_CPUS", "squeue", "", PassedOn<v1::SqueueColumns::kMinCpusFieldNumber>},
    {'d', "MinTmpDisk", "MIN_TMP_DISK", "squeue", "",
     PassedOn<v1::SqueueColumns::kMinTmpDiskFieldNumber>},
    {'g', "GroupName", "GROUP", "squeue", "", GroupName},
    {'G', "GroupID", "GROUP", "squeue", "", PassedOn<v1::SqueueColumns::kGroupIdFieldNumber>},
    {'h', "OverSubscribe Shared", "OVER_SUBSCRIBE", "squeue", "",
     PassedOn<v1::SqueueColumns::kOverSubscribeFieldNumber>},
    {'H', "Sockets", "SOCKETS_PER_NODE", "squeue", "",
     PassedOn<v1::SqueueColumns::kSocketsFieldNumber>},
    {'I', "Cores", "CORES_PER_SOCKET", "squeue", "",
     PassedOn<v1::SqueueColumns::kCoresFieldNumber>},
    {'J', "Threads", "THREADS_PER_CORE", "squeue", "",
     PassedOn<v1::SqueueColumns::kThreadsFieldNumber>},
    {'n', "ReqNodes", "REQ_NODES", "squeue", "", PassedOn<v1::SqueueColumns::kReqNodesFieldNumber>,
     true},
    {'O', "Contiguous", "CONTIGUOUS", "squeue", "",
     PassedOn<v1::SqueueColumns::kContiguousFieldNumber>},
    {'s', "", "", "id", "",
     [](const Job&) { return std::string(); }},  // It keeps the columns of %all in place.
    {'w', "WCKey", "WCKEY", "squeue", "", PassedOn<v1::SqueueColumns::kWckeyFieldNumber>},
    {'W', "Licenses", "LICENSES", "squeue", "", PassedOn<v1::SqueueColumns::kLicensesFieldNumber>},
    {'x', "ExcNodes", "EXC_NODES", "squeue", "", PassedOn<v1::SqueueColumns::kExcNodesFieldNumber>,
     true},
    {'X', "CoreSpec", "CORE_SPEC", "squeue", "", PassedOn<v1::SqueueColumns::kCoreSpecFieldNumber>},
    {'y', "Nice", "NICE", "squeue", "", PassedOn<v1::SqueueColumns::kNiceFieldNumber>},
    {'z', "SCT", "S:C:T", "squeue", "", SocketsCoresThreads},
    {0, "NumTasks", "TASKS", "squeue", "", PassedOn<v1::SqueueColumns::kNumTasksFieldNumber>},
    {0, "cpus-per-task", "CPUS_PER_TASK", "squeue", "",
     PassedOn<v1::SqueueColumns::kCpusPerTaskFieldNumber>},
    {0, "tres-alloc Tres", "TRES_ALLOC", "squeue", "",
     PassedOn<v1::SqueueColumns::kTresAllocFieldNumber>},
    {0, "tres-per-job", "TRES_PER_JOB", "squeue", "",
     PassedOn<v1::SqueueColumns::kTresPerJobFieldNumber>},
    {0, "tres-per-socket", "TRES_PER_SOCKET", "squeue", "",
     PassedOn<v1::SqueueColumns::kTresPerSocketFieldNumber>},
    {0, "tres-per-task", "TRES_PER_TASK", "squeue", "",
     PassedOn<v1::SqueueColumns::kTresPerTaskFieldNumber>},
    {0, "admin_comment", "ADMIN_COMMENT", "admin_comment", "",
     [](const Job& job) { return OrNull(job.admin_comment()); }},
    {0, "EligibleTime", "ELIGIBLE_TIME", "eligible_time", "",
     [](const Job& job) { return CalendarTime(job.eligible_time().seconds()); }},
    {0, "HetJobID", "HET_JOB_ID", "id", "",
     [](const Job& job) { return PartOfComponentId(job, true); }},
    {0, "HetJobOffset", "HET_JOB_OFFSET", "id", "",
     [](const Job& job) { return PartOfComponentId(job, false); }},
    {0, "PendingTime", "PENDING_TIME", "submit_time,start_time,end_time", "", PendingTime},
    {0, "RestartCnt", "RESTART_COUNT", "restart_count", "",
     [](const Job& job) { return NumberIf(job.has_restart_count(), job.restart_count()); }},
    {0, "StdErr", "STDERR", "stderr_path", "",
     [](const Job& job) { return job.has_stderr_path() ? job.stderr_path() : "N/A"; }},
    {0, "StdOut", "STDOUT", "stdout_path", "",
     [](const Job& job) { return job.has_stdout_path() ? job.stdout_path() : "N/A"; }}};

}  // namespace

std::span<const SqueueField> SqueueFields() { return kSqueueFields; }

std::string CodeOfState(std::string_view state) {
  for (const auto& [code, name] : kStateCodes) {
    if (name == state) return std::string(code);
  }
  return std::string(state);
}

std::string StateOfCode(std::string_view code) {
  for (const auto& [known, name] : kStateCodes) {
    if (EqualsIgnoringCase(known, code)) return std::string(name);
  }
  return std::string(code);
}

}  // namespace slurmlens::cli
