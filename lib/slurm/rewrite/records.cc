#include <fmt/ranges.h>

#include "base/text.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/commands/placements.h"
#include "slurm/rewrite/formats.h"
#include "slurm/text/config_lines.h"
#include "slurm/text/key_values.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Of nodes, licences and associations. Of partitions and reservations, each key is kept that may
// bear on a job's start. Any other is left out, unless RewriteValue has a rule for it.
constexpr std::string_view kKeptKeys =
    "NodeName NodeAddr NodeHostName CPUEfctv CPUTot CPUAlloc Sockets CoresPerSocket TmpDisk "
    "RestrictedCoresPerGPU RealMemory AllocMem MemSpecLimit AvailableFeatures Gres GresUsed State "
    "Partitions CfgTRES LicenseName Total Used Free Reserved Remote ClusterName Partition "
    "SharesRaw/Norm/Level/Factor GrpWall GrpTRESMins";

constexpr std::pair<std::string_view, TextKind> kReplacedLists[] = {
    {"AllowAccounts", TextKind::kAccount}, {"DenyAccounts", TextKind::kAccount},
    {"Accounts", TextKind::kAccount},      {"AllowGroups", TextKind::kGroup},
    {"Groups", TextKind::kGroup},          {"Users", TextKind::kUser}};

// What to record of a key that the fit's table may know. The value of an unknown one may be
// private.
std::optional<std::string> RewriteTerm(terms::Place place, std::string_view key,
                                       std::string_view text, const ReplaceText& replace) {
  const terms::Treatment* treatment = terms::Find(place, key);
  if (treatment == nullptr)
    return ValueOrEmpty(text).empty() ? std::string(text) : replace(TextKind::kLabel, text);
  if (treatment->kind == terms::Treatment::kHarmless) return std::nullopt;
  return std::string(text);
}

// "PSU failed [root@1798188000]"
std::string RewriteNodeReason(std::string_view text, const ReplaceText& replace) {
  const size_t bracket = text.ends_with(']') ? text.rfind(" [") : text.npos;
  std::string reason = ReplaceValue(TextKind::kNodeReason, text.substr(0, bracket), replace);
  const size_t at = text.rfind('@');
  if (bracket == text.npos || at == text.npos || at < bracket) return reason;
  return fmt::format("{} [root{}", reason, text.substr(at));
}

std::optional<std::string> RewriteValue(std::string_view first_key, std::string_view key,
                                        std::string_view text, const ReplaceText& replace) {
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
  if (first_key == "PartitionName")
    return RewriteTerm(terms::Place::kPartition, key, text, replace);
  if (first_key == "ReservationName")
    return RewriteTerm(terms::Place::kReservation, key, text, replace);
  return std::nullopt;
}

std::string RewritePairs(const KeyValues& record, std::string_view separator,
                         const ReplaceText& replace) {
  std::vector<std::string> pairs;
  for (const auto& [key, text] : record.pairs()) {
    if (const auto value = RewriteValue(record.pairs()[0].first, key, text, replace))
      pairs.push_back(fmt::format("{}={}", key, *value));
  }
  return Join(pairs, separator);
}

std::string RewriteLine(std::string_view line, const ReplaceText& replace) {
  KeyValues record;
  record.AddLine(line);
  return RewritePairs(record, " ", replace) + "\n";
}

// The reader counts the CPUs, and does not tell which model has which index.
std::string PlacementLine(const Placement& placement, std::string_view gres) {
  std::vector<std::string> items;
  std::span<const uint32_t> indices = placement.gpu_indices;
  for (const TypedGpus& gpus : placement.gpus) {
    std::string& item = items.emplace_back(
        fmt::format("{}:{}{}{}", gres, gpus.type, gpus.type.empty() ? "" : ":", gpus.count));
    if (indices.size() < gpus.count) continue;
    item += fmt::format("(IDX:{})", fmt::join(indices.first(gpus.count), ","));
    indices = indices.subspan(gpus.count);
  }
  return fmt::format("     Nodes={} CPU_IDs={} Mem={} GRES={}\n", placement.node,
                     placement.cpus > 0U ? fmt::format("0-{}", *placement.cpus - 1) : "",
                     placement.memory_bytes.value_or(0) / kMiB, Join(items, ","));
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
  const bool is_controllers = version_key == "SLURM_VERSION";
  std::string text;
  for (const auto& [key, value] : ConfigPairs(output)) {
    const bool is_of_gathering = key == "JobAcctGatherType" || key == "JobAcctGatherFrequency";
    std::optional<std::string> kept;
    if (key == "SlurmUser") {
      kept = ReplaceNameAndId(TextKind::kUser, value, replace);
    } else if (key == "ResumeProgram") {
      kept = ReplaceValue(TextKind::kPath, value, replace);
    } else if (is_controllers && !is_of_gathering) {
      kept = RewriteTerm(terms::Place::kSetting, key, value, replace);
    } else if (is_of_gathering || key == version_key || key == "PrivateData" ||
               key == "ClusterName") {
      kept = value;
    }
    if (kept) text += fmt::format("{} = {}\n", key, *kept);
  }
  return text;
}

// It has only the names of nodes, switches and blocks, but a wrapper may have added lines.
Rewritten RewriteTopology(std::string_view output) {
  std::string text;
  for (const std::string_view line : Split(output, "\r\n")) {
    if (line.find(" Nodes=") != line.npos || line.find(" BlockIndex=") != line.npos)
      text.append(line).append("\n");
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

// A job's own text can imitate these lines, so only what agrees with the queue is written.
Rewritten RewritePlacements(std::string_view output, const JobTable& queue,
                            const GpuGres& gpu_gres) {
  PlacementReader reader(gpu_gres);
  reader.Feed(output);
  ASSIGN_OR_RETURN(const PlacementTable table, std::move(reader).Finish());
  std::string text;
  for (const Job& job : queue.jobs) {
    const std::vector<Placement> placements =
        HoldsResources(job) ? table.Of(job) : std::vector<Placement>();
    if (!placements.empty()) text += fmt::format("JobId={}\n", job.raw_id);
    for (const Placement& placement : placements) {
      const std::string_view gres = job.options->gpu_gres;
      text += PlacementLine(placement, gres.empty() ? gpu_gres.names()[0] : gres);
    }
  }
  return text.empty() ? "No jobs in the system\n" : text;
}

}  // namespace slurmlens::slurm
