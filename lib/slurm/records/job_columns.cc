#include "slurm/records/job_columns.h"

#include "base/text.h"

namespace slurmlens::slurm {
namespace {

// Each of these says how one kind of value is read: Parse from text, and Read from JSON.
namespace column {

struct Name {
  static std::optional<std::string_view> Parse(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
  }
  static auto Read(JsonValue value) { return Parse(value.Text()); }
};

// "none" is a possible name for an account or a QOS, so only these two words mean "no value".
struct OptionalText {
  static std::optional<std::string_view> Parse(std::string_view text) {
    return text == "(null)" || text == "N/A" ? std::nullopt : Name::Parse(text);
  }
  static auto Read(JsonValue value) { return Parse(value.Text()); }
};

struct Number {
  static auto Parse(std::string_view text) { return ParseNumber<uint32_t>(text); }
  static auto Read(JsonValue value) { return value.Number(); }
};

struct Count {
  // A pending job's node count can be a range, of which the start is what it needs. A count that
  // Slurm does not know is printed as the number NO_VAL.
  static std::optional<uint32_t> Parse(std::string_view text) {
    const auto count = ParseNumber<uint32_t>(Cut(text, '-').first);
    return count && *count < UINT32_MAX - 1 ? count : std::nullopt;
  }
  static auto Read(JsonValue value) { return value.NonZero(); }
};

struct Time {
  static auto Parse(std::string_view text) { return ParseTime(text); }
  static auto Read(JsonValue value) { return value.NonZero(); }
};

struct TimeLimit {
  static auto Parse(std::string_view text) { return ParseTimeLimit(text); }
  static auto Read(JsonValue value) { return value.Minutes(); }
};

struct Memory {
  static auto Parse(std::string_view text) { return ParseScaled(text, kMiB); }
  static auto Read(JsonValue value) { return value.Mebibytes(); }
};

struct State {
  static auto Parse(std::string_view text) { return Name::Parse(text); }
  // From 23.11 a state is a list of the base state and flags. squeue prints the first of these
  // flags in place of the base state.
  static std::optional<std::string_view> Read(JsonValue value) {
    constexpr std::string_view kOverridingFlags[] = {
        "COMPLETING", "STAGE_OUT",     "CONFIGURING",  "EXPEDITING",   "RESIZING",
        "REQUEUED",   "REQUEUE_FED",   "REQUEUE_HOLD", "SPECIAL_EXIT", "STOPPED",
        "REVOKED",    "RESV_DEL_HOLD", "SIGNALING"};
    const std::vector<std::string_view> words = value.Words();
    for (const std::string_view flag : kOverridingFlags) {
      if (Contains(words, flag)) return flag;
    }
    return words.empty() ? std::nullopt : std::optional(words[0]);
  }
};

struct Exit {
  static auto Parse(std::string_view text) { return ParseExitStatus(text); }
  // A wait status up to 23.02, and an object after.
  static std::optional<ExitStatus> Read(JsonValue value) {
    if (const auto wait_status = value.Number()) return Parse(std::to_string(*wait_status));
    const auto code = value["return_code"].Number();
    const auto signal = value["signal"]["id"].Number();
    if (!code && !signal) return std::nullopt;
    return ExitStatus{static_cast<uint8_t>(code.value_or(0)),
                      static_cast<uint8_t>(signal.value_or(0))};
  }
};

// Whether a column has one of the words that say how a job shares its nodes.
template <const std::string_view& kWord, const std::string_view& kJsonWord = kWord>
struct HasWord {
  static std::optional<bool> Parse(std::string_view text) {
    return EqualsIgnoringCase(text, kWord) ? std::optional(true) : std::nullopt;
  }
  static std::optional<bool> Read(JsonValue value) {
    for (const std::string_view word : value.Words()) {
      if (EqualsIgnoringCase(word, kJsonWord)) return true;
    }
    return std::nullopt;
  }
};

constexpr std::string_view kUser = "user", kNo = "no", kYes = "yes";
constexpr std::string_view kNone = "none", kOversubscribe = "oversubscribe";

// A hostlist. A release that has no such column is asked for a number in its place.
struct Hosts {
  static auto Parse(std::string_view text) { return Name::Parse(Number::Parse(text) ? "" : text); }
  static auto Read(JsonValue value) { return Parse(value.Text()); }
};

struct Flag {
  static std::optional<bool> Parse(std::string_view text) {
    const auto number = ParseNumber<uint32_t>(text);
    return number ? std::optional(*number != 0) : std::nullopt;
  }
  static auto Read(JsonValue value) { return value.Boolean(); }
};

// "s5K1KKYAYG5D00". A release that has none is asked for a number in its place.
struct Sluid {
  static auto Parse(std::string_view text) {
    return Name::Parse(text.starts_with('s') ? text : "");
  }
  static auto Read(JsonValue value) { return Parse(value.Text()); }
};

// The struct of a JobRecord that has a member.
template <typename T>
Job& Owner(JobRecord& record, T Job::*) {
  return record.job;
}
template <typename T>
JobFields& Owner(JobRecord& record, T JobFields::*) {
  return record.fields;
}
template <typename T>
JobIdFields& Owner(JobRecord& record, T JobIdFields::*) {
  return record.id;
}
template <typename T>
ResourceFields& Owner(JobRecord& record, T ResourceFields::*) {
  return record.fields.resources;
}
template <typename T>
JobResources& Owner(JobRecord& record, T JobResources::*) {
  return record.fields.job_resources;
}
template <typename T>
JobScript& Owner(JobRecord& record, T JobScript::*) {
  return record.fields.script;
}
template <typename T>
JobExtras& Owner(JobRecord& record, T JobExtras::*) {
  return record.fields.extras;
}

template <auto kMember, typename T>
void Set(const std::optional<T>& value, JobRecord& record) {
  if (!value) return;
  auto& member = Owner(record, kMember).*kMember;
  if constexpr (std::is_same_v<decltype(member), CompactText&>) {
    member = record.builder.Intern(*value);
  } else {
    member = *value;
  }
}

template <typename Kind, auto... kMembers>
constexpr JobColumn Row(std::string_view squeue, std::string_view sacct, const char* json) {
  return {
      squeue, sacct, json,
      [](std::string_view text, JobRecord& record) {
        (Set<kMembers>(Kind::Parse(text), record), ...);
      },
      [](JsonValue value, JobRecord& record) { (Set<kMembers>(Kind::Read(value), record), ...); }};
}

// Add a column of `squeue` only at the end: recorded outputs are read by position. Where two rows
// set one member, the later one with a value wins.
constexpr JobColumn kColumns[] = {
    Row<Name, &JobIdFields::raw>("JobID", "JobIDRaw", ""),
    Row<Name, &JobIdFields::display>("JobArrayID", "JobID", ""),
    Row<Name, &JobIdFields::array>("ArrayJobID", "", ""),
    Row<Name, &JobIdFields::array_task>("ArrayTaskID", "", ""),
    Row<Name, &JobIdFields::het>("HetJobID", "", ""),
    Row<Name, &JobIdFields::het_offset>("HetJobOffset", "", ""),
    Row<Name, &Job::name>("Name", "JobName", "name"),
    Row<Name, &Job::user>("UserName", "User", "user_name"),
    Row<Number, &Job::uid>("UserID", "UID", "user_id"),
    Row<OptionalText, &Job::account>("Account", "Account", "account"),
    Row<OptionalText, &Job::qos>("QOS", "QOS", "qos"),
    Row<Name, &JobFields::partitions>("Partition", "Partition", "partition"),
    Row<State, &JobFields::state>("State", "State", "job_state"),
    Row<Name, &JobFields::reason>("Reason", "", "state_reason"),
    Row<Name, &JobFields::reason>("", "", "state_description"),
    Row<Name, &JobFields::nodes>("NodeList", "NodeList", "nodes"),
    Row<Name, &JobFields::scheduled_nodes>("SchedNodes", "", "scheduled_nodes"),
    Row<Count, &JobResources::node_count, &ResourceFields::nodes>("NumNodes", "", "node_count"),
    Row<Count, &JobResources::cpus>("NumCPUs", "", "cpus"),
    Row<Count, &ResourceFields::tasks>("NumTasks", "", "tasks"),
    Row<Count, &ResourceFields::sockets_per_node>("Sockets", "", "sockets_per_node"),
    Row<Memory, &JobResources::min_memory_bytes>("MinMemory", "", "memory_per_node"),
    Row<Memory, &JobResources::min_memory_bytes>("", "", "memory_per_cpu"),
    Row<Name, &ResourceFields::tres>("", "ReqTRES", "tres_req_str"),
    Row<Name, &ResourceFields::tres>("tres-alloc", "AllocTRES", "tres_alloc_str"),
    Row<Name, &ResourceFields::per_job>("tres-per-job", "", "tres_per_job"),
    Row<Name, &ResourceFields::per_node>("tres-per-node", "", "tres_per_node"),
    Row<Name, &ResourceFields::per_socket>("tres-per-socket", "", "tres_per_socket"),
    Row<Name, &ResourceFields::per_task>("tres-per-task", "", "tres_per_task"),
    Row<Time, &Job::submit_time>("SubmitTime", "Submit", "submit_time"),
    Row<Time, &Job::eligible_time>("EligibleTime", "Eligible", "eligible_time"),
    Row<Time, &Job::start_time>("StartTime", "Start", "start_time"),
    Row<Time, &Job::end_time>("EndTime", "End", "end_time"),
    Row<TimeLimit, &Job::time_limit_seconds>("TimeLimit", "Timelimit", "time_limit"),
    Row<Number, &Job::priority>("PriorityLong", "", "priority"),
    Row<OptionalText, &Job::dependency>("Dependency", "", "dependency"),
    Row<OptionalText, &JobExtras::reservation>("Reservation", "Reservation", "resv_name"),
    Row<Number, &Job::restart_count>("RestartCnt", "Restarts", "restart_cnt"),
    Row<Exit, &JobFields::exit_status>("exit_code", "ExitCode", "exit_code"),
    Row<OptionalText, &JobScript::command>("Command", "", "command"),
    Row<OptionalText, &Job::work_dir>("WorkDir", "WorkDir", "current_working_directory"),
    Row<Name, &JobFields::stdout_path>("STDOUT", "StdOut", "standard_output"),
    Row<Name, &JobFields::stderr_path>("STDERR", "StdErr", "standard_error"),
    Row<OptionalText, &JobExtras::comment>("Comment", "Comment", "comment"),
    Row<Name, &JobFields::constraint>("Feature", "", "features"),
    // Recorded outputs of `squeue` may end here.
    Row<Name, &JobFields::exclusivity>("Exclusive", "", ""),
    Row<HasWord<kUser>, &JobFields::owns_nodes>("", "", "shared"),
    Row<HasWord<kUser>, &JobFields::owns_nodes>("", "", "exclusive"),
    Row<OptionalText, &JobExtras::admin_comment>("admin_comment", "AdminComment", "admin_comment"),
    Row<OptionalText, &JobExtras::failed_node>("", "FailedNode", "failed_node"),
    Row<Flag, &JobFields::has_script>("BatchFlag", "", "batch_flag"),
    Row<Name, &JobFields::batch_host>("BatchHost", "", "batch_host"),
    Row<Sluid, &JobFields::sluid>("SLUID", "", ""),
    Row<HasWord<kYes, kOversubscribe>, &JobFields::oversubscribes>("OverSubscribe", "", "shared"),
    Row<HasWord<kNo, kNone>, &JobFields::exclusive>("OldOverSubscribe", "", "shared"),
    Row<Hosts, &JobFields::required_nodes>("ReqNodes", "", "required_nodes"),
    Row<Hosts, &JobFields::excluded_nodes>("ExcNodes", "", "excluded_nodes"),
    Row<Count, &JobFields::cpus_per_task>("cpus-per-task", "", "cpus_per_task"),
    Row<OptionalText, &JobFields::licenses>("Licenses", "", "licenses"),
    Row<TimeLimit, &JobFields::run_seconds>("TimeUsed", "Elapsed", ""),
    Row<Count, &JobFields::min_cpus>("MinCPUs", "", "minimum_cpus_per_node"),
    Row<Count, &JobFields::threads_per_core>("Threads", "", "threads_per_core"),
    Row<Memory, &JobFields::tmp_bytes>("MinTmpDisk", "", "minimum_tmp_disk_per_node"),
    Row<Flag, &JobFields::contiguous>("Contiguous", "", "contiguous"),
    Row<OptionalText, &JobFields::cpus_per_gres>("cpus-per-tres", "", "cpus_per_tres"),
    {"GroupID"},
    {"Nice"},
    {"WCKey"},
    {"Cores"},
    {"CoreSpec"},
};

}  // namespace column
}  // namespace

std::span<const JobColumn> JobColumns() { return column::kColumns; }

}  // namespace slurmlens::slurm
