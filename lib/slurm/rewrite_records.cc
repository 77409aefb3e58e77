#include "base/text.h"
#include "slurm/config_lines.h"
#include "slurm/key_values.h"
#include "slurm/limits.h"
#include "slurm/rewrite_formats.h"

namespace slurmlens::slurm {
namespace {

// Of nodes, partitions, reservations, licences, associations and what jobs hold. A key that is in
// neither list, and has no rule in RewriteValue, is left out.
constexpr std::string_view kKeptKeys =
    "NodeName NodeAddr NodeHostName CPUEfctv CPUTot CPUAlloc Sockets CoresPerSocket "
    "RestrictedCoresPerGPU "
    "RealMemory AllocMem MemSpecLimit AvailableFeatures Gres GresUsed State Partitions CfgTRES "
    "PartitionName Hidden Default MaxTime DefaultTime AllowQos DenyQos RootOnly ReqResv "
    "ExclusiveUser "
    "Exclusive OverSubscribe MinNodes MaxNodes MaxCPUsPerNode MaxCPUsPerSocket DefMemPerCPU "
    "DefMemPerNode "
    "MaxMemPerCPU MaxMemPerNode JobDefaults TotalNodes Nodes QoS PriorityTier PriorityJobFactor "
    "PreemptMode "
    "GraceTime AllocNodes TRESBillingWeights StartTime EndTime Flags CoreCnt CoreIDs TRES QOS "
    "AllowedPartitions LicenseName Total Used Free Reserved ClusterName Partition "
    "SharesRaw/Norm/Level/Factor GrpWall GrpTRESMins CPU_IDs Mem GRES";

constexpr std::pair<std::string_view, TextKind> kReplacedLists[] = {
    {"AllowAccounts", TextKind::kAccount}, {"DenyAccounts", TextKind::kAccount},
    {"Accounts", TextKind::kAccount},      {"AllowGroups", TextKind::kGroup},
    {"Groups", TextKind::kGroup},          {"Users", TextKind::kUser}};

constexpr std::string_view kKeptSettings =
    "ClusterName PrivateData AccountingStorageEnforce AccountingStorageTRES AccountingStorageType "
    "PreemptExemptTime PreemptMode PreemptType SelectType SelectTypeParameters MinJobAge "
    "DefMemPerCPU "
    "DefMemPerNode MaxMemPerCPU MaxMemPerNode JobDefaults SchedulerParameters SchedulerType "
    "PriorityCalcPeriod PriorityFlags PriorityType PriorityWeightFairShare PriorityWeightPartition "
    "PriorityWeightQOS JobSubmitPlugins CliFilterPlugins TopologyPlugin MCSPlugin SLURM_VERSION "
    "SLURMDBD_VERSION";

// "PSU failed [root@1798188000]"
std::string RewriteNodeReason(std::string_view text, const ReplaceText& replace) {
  const size_t bracket = text.ends_with(']') ? text.rfind(" [") : text.npos;
  std::string reason = ReplaceValue(TextKind::kNodeReason, text.substr(0, bracket), replace);
  const size_t at = text.rfind('@');
  if (bracket == text.npos || at == text.npos || at < bracket) return reason;
  return fmt::format("{} [root{}", reason, text.substr(at));
}

std::optional<std::string> RewriteValue(std::string_view key, std::string_view text,
                                        const ReplaceText& replace) {
  static const std::vector<std::string_view> kKept = Split(kKeptKeys, " ");
  if (Contains(kKept, key)) return std::string(text);
  for (const auto& [name, kind] : kReplacedLists) {
    if (name == key) return ReplaceList(kind, text, replace);
  }
  if (key == "Owner" || key == "UserName") return ReplaceNameAndId(TextKind::kUser, text, replace);
  if (key == "Account") return ReplaceNameAndId(TextKind::kAccount, text, replace);
  if (key == "MCS_label") return ReplaceValue(TextKind::kLabel, text, replace);
  if (key == "ReservationName") return ReplaceValue(TextKind::kReservation, text, replace);
  if (key == "Reason") return RewriteNodeReason(text, replace);
  return std::nullopt;
}

std::string RewritePairs(const KeyValues& record, std::string_view separator,
                         const ReplaceText& replace) {
  std::vector<std::string> pairs;
  for (const auto& [key, text] : record.pairs()) {
    if (const auto value = RewriteValue(key, text, replace))
      pairs.push_back(fmt::format("{}={}", key, *value));
  }
  return Join(pairs, separator);
}

std::string RewriteLine(std::string_view line, const ReplaceText& replace) {
  KeyValues record;
  record.AddLine(line);
  return RewritePairs(record, " ", replace) + "\n";
}

}  // namespace

Rewritten RewriteRecords(std::string_view output, std::string_view first_key,
                         std::string_view late_key, const ReplaceText& replace) {
  std::string text;
  const auto add = [&](const KeyValues& record) {
    text += RewritePairs(record, "\n   ", replace) + "\n\n";
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadRecords(output, first_key, late_key, add).status());
  return text.empty() ? "No records in the system\n" : text;
}

Rewritten RewriteConfig(std::string_view output, std::string_view version_key,
                        const ReplaceText& replace) {
  ASSIGN_OR_RETURN(output, WholeConfig(output, version_key));
  const std::vector<std::string_view> kept = Split(kKeptSettings, " ");
  std::string text;
  for (const std::string_view line : Split(output, "\r\n")) {
    const std::string_view key = Trim(Cut(line, '=').first);
    const std::string_view value = Trim(Cut(line, '=').second);
    if (Contains(kept, key)) text += fmt::format("{} = {}\n", key, value);
    if (key == "SlurmUser")
      text += fmt::format("{} = {}\n", key, ReplaceNameAndId(TextKind::kUser, value, replace));
    if (key == "ResumeProgram")
      text += fmt::format("{} = {}\n", key, ReplaceValue(TextKind::kPath, value, replace));
  }
  return text;
}

Rewritten RewritePastUses(std::string_view output, const ReplaceText& replace) {
  RETURN_IF_ERROR(ParsePastUses(output).status());
  std::string text = "Current Association Manager state\nAssociation and QOS Records\n";
  for (const std::string_view line : Split(output, "\r\n")) {
    if (line.starts_with("QOS=") || line.starts_with("ClusterName="))
      text += RewriteLine(line.substr(0, line.find(" GrpTRESRunMins=")), replace);
  }
  return text;
}

Rewritten RewritePlacements(std::string_view output, const ReplaceText& /*replace*/) {
  std::string text;
  bool in_run = false;
  for (std::string_view line : Split(output, "\r\n")) {
    if (text.empty()) line.remove_prefix(std::min(line.find("JobId="), line.size()));
    const bool is_placement = line.starts_with("     Nodes=");
    if (is_placement) {
      KeyValues values;
      values.AddLine(line);
      text += fmt::format("     Nodes={} CPU_IDs={} Mem={} GRES={}\n", values["Nodes"],
                          values["CPU_IDs"], values["Mem"], values["GRES"]);
    } else if (ConsumePrefix(line, "JobId=")) {
      if (const auto id = ParseNumber<uint32_t>(Cut(line, ' ').first))
        text += fmt::format("JobId={}\n", *id);
    } else if (in_run) {
      text += "   MinCPUsNode=\n";  // The reader tells a forged run by the line between two.
    }
    in_run = is_placement;
  }
  return text.empty() ? "No jobs in the system\n" : text;
}

}  // namespace slurmlens::slurm
