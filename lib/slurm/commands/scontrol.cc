#include "slurm/commands/scontrol.h"

#include "base/hostlist.h"
#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/scheduling.h"
#include "slurm/text/config_lines.h"
#include "slurm/text/key_values.h"
#include "slurm/text/wrappers.h"
#include "slurm/values/private_data.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

std::string_view ConfigValue(std::string_view output, std::string_view key) {
  const std::vector<std::string_view> values = ConfigValues(output, key);
  return values.empty() ? std::string_view() : ValueOrEmpty(values[0]);
}

// `value_of` gives the value of a key, in a partition's record or in the configuration.
MemorySettings ReadMemorySettings(const auto& value_of) {
  const auto amount = [&](const std::string& prefix) -> std::optional<MemoryAmount> {
    for (const bool per_cpu : {true, false}) {
      const auto bytes = ParseScaled(value_of(prefix + (per_cpu ? "CPU" : "Node")), kMiB);
      if (bytes > 0) return MemoryAmount{*bytes, per_cpu};
    }
    return std::nullopt;
  };
  MemorySettings settings{.by_default = amount("DefMemPer"),
                          .max = amount("MaxMemPer"),
                          .default_is_zero = value_of("DefMemPerCPU") == "UNLIMITED"};
  for (std::string_view item : Split(value_of("JobDefaults"), ",")) {
    if (ConsumePrefix(item, "DefMemPerGPU=")) settings.default_per_gpu = ParseScaled(item, kMiB);
    if (ConsumePrefix(item, "DefCpuPerGPU="))
      settings.default_cpus_per_gpu = ParseNumber<uint32_t>(item);
  }
  return settings;
}

std::vector<terms::Unjudged> UnjudgedFields(terms::Place place, const KeyValues& record,
                                            const std::string& owner) {
  std::vector<terms::Unjudged> unjudged;
  for (const auto& [key, value] : record.pairs()) AddUnjudged(place, key, value, owner, unjudged);
  return unjudged;
}

std::optional<bool> AllocatesSockets(std::string_view parameters) {
  const std::string words = ToUpper(parameters);
  if (words.find("CR_SOCKET") != words.npos) return true;
  return words.find("CR_CORE") != words.npos ? std::optional(false) : std::nullopt;
}

absl::StatusOr<Partition> ReadPartition(const KeyValues& record) {
  const std::string name(record["PartitionName"]);
  if (name.empty() || record["State"].empty())
    return Invalid("partition {} has no state", Quoted(name));
  const auto number = [&](std::string_view key) { return ParseNumber<uint32_t>(record[key]); };
  const auto [sharing, jobs_per_cpu] = Cut(record["OverSubscribe"], ':');  // "FORCE:4"
  return Partition{
      .name = name,
      .state = ToUpper(record["State"]),
      .hidden = record["Hidden"] == "YES",
      .is_default = record["Default"] == "YES",
      .max_time_seconds = ParseTimeLimit(record["MaxTime"]),
      .default_time_seconds = ParseTimeLimit(record["DefaultTime"]),
      .rules = PartitionRules{
          .accounts = {ParseAccessList(record["AllowAccounts"]),
                       ParseAccessList(record["DenyAccounts"])},
          .qos = {ParseAccessList(record["AllowQos"]), ParseAccessList(record["DenyQos"])},
          .groups = {ParseAccessList(record["AllowGroups"]), {}},
          .root_only = record["RootOnly"] == "YES",
          .requires_reservation = record["ReqResv"] == "YES",
          // 26.05 moved both kinds of exclusivity into Exclusive=.
          .exclusive_user = record["ExclusiveUser"] == "YES" || record["Exclusive"] == "USER",
          .whole_nodes = record["OverSubscribe"] == "EXCLUSIVE" || record["Exclusive"] == "NODE" ||
                         record["Exclusive"] == "TOPO" || record["ExclusiveTopo"] == "YES",
          .min_nodes = ParseNumber<uint32_t>(record["MinNodes"]).value_or(0),
          .max_nodes = ParseNumber<uint32_t>(record["MaxNodes"]),
          .max_cpus_per_node = ParseNumber<uint32_t>(record["MaxCPUsPerNode"]),
          .memory = ReadMemorySettings([&](std::string_view key) { return record[key]; }),
          .has_nodes = number("TotalNodes").value_or(0) > 0,
          .nodes = std::string(ValueOrEmpty(record["Nodes"])),
          .own_qos = ToLower(record["QoS"] == "N/A" ? "" : record["QoS"]),
          .tier = number("PriorityTier").value_or(1),
          .priority_factor = number("PriorityJobFactor").value_or(1),
          .preempt_mode = ParsePreemptMode(record["PreemptMode"]),
          .preempts_by_priority = Contains(Split(record["PreemptMode"], ","), "PRIORITY"),
          .grace_seconds = number("GraceTime").value_or(0),
          .jobs_per_cpu = std::max(ParseNumber<uint32_t>(jobs_per_cpu).value_or(1), 1U),
          .forces_sharing = sharing == "FORCE",
          .refuses_root = record["DisableRootJobs"] == "YES",
          .allocates_sockets = AllocatesSockets(record["SelectTypeParameters"]),
          .suspend_seconds = number("SuspendTimeout"),
          .topology = std::string(ValueOrEmpty(record["Topology"])),
          .max_cpus_per_socket = number("MaxCPUsPerSocket"),
          .billing_weights = ParseBillingWeights(record["TRESBillingWeights"]),
          .unjudged = UnjudgedFields(terms::Place::kPartition, record, "partition " + name)}};
}

// Reads "ana,ben", or "-ana,-ben" for all but those.
AccessList ParseSignedList(std::string_view text) {
  AccessList list;
  for (std::string_view name : Split(text == "(null)" ? "" : text, ","))
    (ConsumePrefix(name, "-") ? list.deny : list.allow).emplace_back(name);
  return list;
}

absl::Status ReadReservedParts(const KeyValues& record, Reservation& reservation) {
  reservation.cores = ParseNumber<uint32_t>(record["CoreCnt"]);
  const std::vector<std::string_view> nodes = record.All("NodeName");
  const std::vector<std::string_view> cores = record.All("CoreIDs");
  for (size_t i = 0; i < std::min(nodes.size(), cores.size()); ++i) {
    ASSIGN_OR_RETURN(const std::vector<uint32_t> indices, ExpandIndices(cores[i]));
    reservation.cores_by_node.emplace_back(nodes[i], indices.size());
  }
  for (const std::string_view item : Split(record["TRES"], ",")) {
    const auto [name, text] = Cut(item, '=');
    if (Cut(name, ':').first == "gres/gpu")
      reservation.gpus = std::max(reservation.gpus, ParseNumber<uint32_t>(text));
  }
  return absl::OkStatus();
}

void ReadRecurrence(Reservation& reservation) {
  constexpr uint32_t kHour = 3600, kDay = 24 * kHour;
  constexpr std::tuple<std::string_view, uint32_t, uint32_t> kPeriods[] = {
      {"HOURLY", kHour, kHour},
      {"DAILY", kDay, kDay},
      {"WEEKDAY", kDay, 3 * kDay},
      {"WEEKEND", kDay, 6 * kDay},
      {"WEEKLY", 7 * kDay, 7 * kDay}};
  for (const auto& [flag, least, longest] : kPeriods) {
    if (!Contains(reservation.flags, flag)) continue;
    reservation.period_seconds = least;
    reservation.longest_period_seconds = longest;
  }
}

absl::StatusOr<Reservation> ReadReservation(const KeyValues& record) {
  Reservation reservation{.name = std::string(record["ReservationName"]),
                          .active = record["State"] == "ACTIVE",
                          .maintenance = Contains(Split(record["Flags"], ","), "MAINT")};
  const auto start = ParseTime(record["StartTime"]);
  if (!start) return Invalid("reservation {} has no start time", Quoted(reservation.name));
  reservation.start_time = *start;
  reservation.end_time = ParseTime(record["EndTime"]).value_or(UINT32_MAX);
  ASSIGN_OR_RETURN(reservation.nodes, ExpandHostlist(ValueOrEmpty(record["Nodes"])));
  const auto& flags = reservation.flags = SplitCopy(ValueOrEmpty(record["Flags"]), ",");
  reservation.users = ParseSignedList(record["Users"]);
  reservation.accounts = ParseSignedList(record["Accounts"]);
  reservation.groups = ParseSignedList(record["Groups"]);
  reservation.qos = ParseSignedList(record["QOS"]);
  reservation.partitions = ParseSignedList(record["AllowedPartitions"]);
  reservation.floats = Contains(flags, "TIME_FLOAT");
  reservation.is_flexible = Contains(flags, "FLEX");
  reservation.is_magnetic = Contains(flags, "MAGNETIC");
  reservation.allows_other_nodes = reservation.is_flexible || Contains(flags, "ANY_NODES");
  reservation.overlaps_others = Contains(flags, "OVERLAP");
  reservation.unjudged =
      UnjudgedFields(terms::Place::kReservation, record, "reservation " + reservation.name);
  ReadRecurrence(reservation);
  RETURN_IF_ERROR(ReadReservedParts(record, reservation));
  return reservation;
}

// The frequency is "30", or a list such as "energy=60,task=30".
void ReadGathering(std::string_view output, ControllerConfig& config) {
  for (const std::string_view type : ConfigValues(output, "JobAcctGatherType"))
    config.gathers_use = !ValueOrEmpty(type).empty() && !type.ends_with("/none");
  for (std::string_view item : Split(ConfigValue(output, "JobAcctGatherFrequency"), ",")) {
    ConsumePrefix(item, "task=");
    config.gather_seconds = ParseNumber<uint16_t>(item).value_or(config.gather_seconds);
  }
}

template <typename T>
absl::StatusOr<Parsed<std::vector<T>>> ReadList(std::string_view output, std::string_view first_key,
                                                std::string_view late_key,
                                                absl::StatusOr<T> (*read)(const KeyValues&)) {
  Parsed<std::vector<T>> parsed;
  const auto add = [&](const KeyValues& record) {
    absl::StatusOr<T> item = read(record);
    if (item.ok()) parsed.value.push_back(std::move(item.value()));
    return item.status();
  };
  ASSIGN_OR_RETURN(parsed.skipped, ReadRecords(output, first_key, late_key, add));
  return parsed;
}

}  // namespace

std::vector<std::string> ParseAccessList(std::string_view text) {
  if (EqualsIgnoringCase(text, "ALL") || text == "(null)") return {};
  return SplitCopy(text, ",");
}

absl::StatusOr<Parsed<ControllerConfig>> ParseConfig(std::string_view output) {
  ASSIGN_OR_RETURN(output, WholeConfig(output, "SLURM_VERSION"));
  ControllerConfig config;
  ASSIGN_OR_RETURN(config.private_data, ParsePrivateData(output));
  config.cluster_name = ConfigValue(output, "ClusterName");
  const std::string_view slurm_user = ConfigValue(output, "SlurmUser");  // "slurm(64030)"
  config.slurm_uid = ParseNumber<uint32_t>(Cut(Cut(slurm_user, '(').second, ')').first);
  config.has_accounting = ConfigValue(output, "AccountingStorageType").ends_with("slurmdbd");
  if (const auto age = ParseNumber<uint32_t>(Cut(ConfigValue(output, "MinJobAge"), ' ').first))
    config.min_job_age = *age == 0 ? UINT32_MAX : *age;  // 0 keeps them for ever.
  if (const std::string_view tres = ConfigValue(output, "AccountingStorageTRES"); !tres.empty())
    config.accounted_tres = SplitCopy(ToLower(tres), ",");
  ReadGathering(output, config);
  const auto enforced = Split(ConfigValue(output, "AccountingStorageEnforce"), ",");
  config.enforces_associations = Contains(enforced, "associations");
  config.accounts_for_jobs = config.has_accounting && !Contains(enforced, "nojobs");
  config.enforces_qos = Contains(enforced, "qos");
  const std::string select = ToUpper(ConfigValue(output, "SelectTypeParameters"));
  config.tracks_memory = select.empty() || select.find("MEMORY") != select.npos;
  config.allocates_cores = std::ranges::any_of(Split(select, ","), [](std::string_view word) {
    return word == "CR_CORE" || word == "CR_CORE_MEMORY" || word.starts_with("CR_SOCKET");
  });
  const auto value_of = [&](std::string_view key) { return ConfigValue(output, key); };
  if (!value_of("DefMemPerCPU").empty() || !value_of("DefMemPerNode").empty())
    config.memory = ReadMemorySettings(value_of);
  const std::optional<SlurmVersion> version = ParseVersion(ConfigValue(output, "SLURM_VERSION"));
  config.scheduling = ReadSchedulingConfig(output, version ? version->release : 0);
  if (version) {
    config.slurm_version = version->text;
    config.account_lists_apply = version->release < 2302 || config.enforces_associations;
    config.account_lists_include_children = version->release >= 2302;
  }
  return Parsed<ControllerConfig>{std::move(config)};
}

absl::StatusOr<Parsed<std::vector<Partition>>> ParsePartitions(std::string_view output) {
  return ReadList(output, "PartitionName", " MaxMemPer", ReadPartition);
}

absl::StatusOr<Parsed<std::vector<Reservation>>> ParseReservations(std::string_view output) {
  constexpr std::string_view kStart = " StartTime=";
  if (const size_t at = output.find(kStart);
      at != output.npos && IsCalendarTime(Cut(output.substr(at + kStart.size()), ' ').first)) {
    return VariableWasLost("SLURM_TIME_FORMAT");
  }
  return ReadList(output, "ReservationName", " State=", ReadReservation);
}

}  // namespace slurmlens::slurm
