#include "squeue/fields.h"

#include <ctime>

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

constexpr SqueueField kSqueueFields[] = {
    {'a', "ACCOUNT", "account", [](const Job& job) { return OrNull(job.account()); }},
    {'A', "JOBID", "", [](const Job& job) { return job.raw_id(); }},
    {'b', "TRES_PER_NODE", "",
     [](const Job& job) { return job.has_gres_per_node() ? job.gres_per_node() : "N/A"; }},
    {'C', "CPUS", "cpus", [](const Job& job) { return NumberIf(job.has_cpus(), job.cpus()); }},
    {'D', "NODES", "node_count",
     [](const Job& job) { return NumberIf(job.has_node_count(), job.node_count()); }},
    {'e', "END_TIME", "end_time", EndTime},
    {'E', "DEPENDENCY", "", [](const Job& job) { return OrNull(job.dependency()); }},
    {'f', "FEATURES", "", [](const Job& job) { return OrNull(job.constraint()); }},
    {'F', "ARRAY_JOB_ID", "",
     [](const Job& job) {
       return job.has_array_tasks() ? std::string(Cut(job.id(), '_').first) : job.raw_id();
     }},
    {'i', "JOBID", "id", IdOf},
    {'j', "NAME", "name", [](const Job& job) { return job.name(); }},
    {'k', "COMMENT", "", [](const Job& job) { return OrNull(job.comment()); }},
    {'K', "ARRAY_TASK_ID", "", ArrayTasks},
    {'l', "TIME_LIMIT", "time_limit",
     [](const Job& job) {
       return job.has_time_limit_seconds()
                  ? ClockTime(static_cast<int64_t>(job.time_limit_seconds()))
                  : "UNLIMITED";
     },
     true},
    {'L', "TIME_LEFT", "time_left", TimeLeft, true},
    {'m', "MIN_MEMORY", "min_memory", MinMemory},
    {'M', "TIME", "run_time",
     [](const Job& job) {
       const std::optional<int64_t> used = TimeUsed(job);
       return used ? ClockTime(*used) : "N/A";
     },
     true},
    {'N', "NODELIST", "nodes", [](const Job& job) { return Hostlist(job.nodes()); }, true},
    {'o', "COMMAND", "", [](const Job& job) { return OrNull(job.command()); }},
    {'p', "PRIORITY", "priority", ScaledPriority},
    {'P', "PARTITION", "partition", [](const Job& job) { return Join(job.partitions(), ","); }},
    {'q', "QOS", "qos", [](const Job& job) { return OrNull(job.qos()); }},
    {'Q', "PRIORITY", "priority",
     [](const Job& job) { return NumberIf(job.has_priority(), job.priority()); }},
    {'r', "REASON", "reason", Reason},
    {'R', "NODELIST(REASON)", "", NodesOrReason, true},
    {'S', "START_TIME", "start_time", [](const Job& job) { return CalendarTime(StartOf(job)); }},
    {'t', "ST", "state", [](const Job& job) { return CodeOfState(job.state()); }},
    {'T', "STATE", "state", [](const Job& job) { return job.state(); }},
    {'u', "USER", "user", [](const Job& job) { return job.user(); }},
    {'U', "UID", "uid", [](const Job& job) { return NumberIf(job.has_uid(), job.uid()); }},
    {'v', "RESERVATION", "reservation", [](const Job& job) { return OrNull(job.reservation()); }},
    {'V', "SUBMIT_TIME", "submit_time",
     [](const Job& job) { return CalendarTime(job.submit_time().seconds()); }},
    {'Y', "SCHEDNODES", "", [](const Job& job) { return OrNull(Hostlist(job.scheduled_nodes())); },
     true},
    {'Z', "WORK_DIR", "", [](const Job& job) { return OrNull(job.work_dir()); }}};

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
