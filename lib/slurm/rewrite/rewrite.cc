#include "slurm/rewrite/rewrite.h"

#include "base/text.h"
#include "slurm/commands/node_events.h"
#include "slurm/commands/sprio.h"
#include "slurm/commands/statistics.h"
#include "slurm/rewrite/formats.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

Rewritten RewriteVersion(std::string_view output, const ReplaceText& /*replace*/) {
  ASSIGN_OR_RETURN(const SlurmVersion version, ParseVersionOutput(output));
  return fmt::format("slurm {}\n", version.text);
}

// Its figures, and its RPCs by type and by user.
Rewritten RewriteSdiag(std::string_view output, const ReplaceText& replace) {
  ASSIGN_OR_RETURN(const SchedulerStatistics read, ParseSdiag(output));
  const size_t start = std::min(output.find("Server thread count"), output.size());
  std::string text(output.substr(start, output.find("statistics by user", start) - start));
  text += "statistics by user\n";
  for (const RpcCount& user : read.rpcs_by_user) {
    text += fmt::format("\t{} () count:{} total_time:{}\n",
                        ReplaceValue(TextKind::kUser, user.name, replace), user.count, user.micros);
  }
  return text;
}

// "ana: 6001 6100"
Rewritten RewriteGroupsOfUsers(std::string_view output, const ReplaceText& replace) {
  std::string text;
  for (const std::string_view line : Split(output, "\r\n")) {
    text += ReplaceValue(TextKind::kUser, Cut(line, ':').first, replace) + ":";
    for (const std::string_view group : Split(Cut(line, ':').second, " "))
      text += " " + replace(TextKind::kGroup, group);
    text += "\n";
  }
  return text;
}

// "lab-vision:*:6100:ana", whose members are not read.
Rewritten RewriteGroups(std::string_view output, const ReplaceText& replace) {
  std::string text;
  for (const std::string_view line : Split(output, "\r\n")) {
    const auto [name, rest] = Cut(line, ':');
    text +=
        fmt::format("{}:*:{}:\n", ReplaceValue(TextKind::kGroup, name, replace),
                    ReplaceValue(TextKind::kId, Cut(Cut(rest, ':').second, ':').first, replace));
  }
  return text;
}

Rewritten RewriteNodeEvents(std::string_view output, const ReplaceText& replace) {
  ASSIGN_OR_RETURN(const std::vector<Outage> outages, ParseNodeEvents(output));
  std::string text = fmt::format("{}\n", kNodeEventsHeader);
  for (const Outage& outage : outages) {
    text += fmt::format("{}|{}|{}|{}|{}\n", outage.node, outage.start_time, *outage.end_time,
                        outage.is_down ? "DOWN" : "DRAIN",
                        ReplaceValue(TextKind::kNodeReason, outage.reason, replace));
  }
  return text;
}

using Output = std::string_view;
using Replace = const ReplaceText&;

constexpr std::pair<std::string_view, Rewritten (*)(Output, Replace)> kRewriters[] = {
    {"version.txt", RewriteVersion},
    {"sinfo.txt", RewriteSinfo},
    {"sinfo-hidden.txt", RewriteSinfo},
    {"squeue.txt", RewriteSqueue},
    {"squeue-steps.txt", RewriteSteps},
    {"sacct.txt", RewriteSacct},
    {"sacctmgr.txt", [](Output o, Replace r) { return RewriteBarTable(o, "Account|User|", r); }},
    {"sacctmgr-users.txt",
     [](Output o, Replace r) { return RewriteBarTable(o, "User|Def Acct|", r); }},
    {"sacctmgr-qos.txt",
     [](Output o, Replace r) { return RewriteBarTable(o, "Name|Priority|", r); }},
    {"sacctmgr-events.txt", RewriteNodeEvents},
    {"sshare.txt", [](Output o, Replace r) { return RewriteBarTable(o, "Account|", r); }},
    {"sprio.txt", [](Output o, Replace r) { return RewriteBarTable(o, kSprioHeader, r); }},
    {"sacctmgr-config.txt",
     [](Output o, Replace r) { return RewriteConfig(o, "SLURMDBD_VERSION", r); }},
    {"scontrol-config.txt",
     [](Output o, Replace r) { return RewriteConfig(o, "SLURM_VERSION", r); }},
    {"scontrol-nodes.txt",
     [](Output o, Replace r) { return RewriteRecords(o, "NodeName", " CfgTRES=", r); }},
    {"scontrol-partitions.txt",
     [](Output o, Replace r) { return RewriteRecords(o, "PartitionName", " MaxMemPer", r); }},
    {"scontrol-reservations.txt",
     [](Output o, Replace r) { return RewriteRecords(o, "ReservationName", " State=", r); }},
    {"scontrol-licenses.txt",
     [](Output o, Replace r) { return RewriteRecords(o, "LicenseName", " Free=", r); }},
    {"scontrol-assoc-mgr.txt", RewritePastUses},
    {"sdiag.txt", RewriteSdiag},
    {"groups.txt", RewriteGroupsOfUsers},
    {"getent-group.txt", RewriteGroups}};

}  // namespace

std::string ReplaceValue(TextKind kind, std::string_view text, const ReplaceText& replace) {
  return text.empty() || text == "(null)" || text == "N/A" ? std::string(text)
                                                           : replace(kind, text);
}

std::string ReplaceList(TextKind kind, std::string_view text, const ReplaceText& replace) {
  if (EqualsIgnoringCase(text, "ALL")) return std::string(text);
  std::vector<std::string> names;
  for (std::string_view name : Split(text, ",")) {
    const std::string sign = ConsumePrefix(name, "-") ? "-" : "";
    names.push_back(sign + ReplaceValue(kind, name, replace));
  }
  return Join(names, ",");
}

std::string ReplaceNameAndId(TextKind kind, std::string_view text, const ReplaceText& replace) {
  const auto [name, rest] = Cut(text, '(');
  if (name.empty() || rest.empty()) return ReplaceValue(kind, text, replace);
  const std::string_view id = Cut(rest, ')').first;
  // An account's number is only its row in the database.
  return fmt::format(
      "{}({})", replace(kind, name),
      kind == TextKind::kUser ? ReplaceValue(TextKind::kId, id, replace) : std::string(id));
}

absl::StatusOr<std::string> RewriteRecording(std::string_view recording, std::string_view output,
                                             const ReplaceText& replace, const JobTable& queue,
                                             const GpuGres& gpu_gres) {
  if (recording == "scontrol-jobs.txt") return RewritePlacements(output, queue, gpu_gres);
  if (recording.starts_with("scontrol-topology-")) return RewriteTopology(output);
  for (const auto& [name, rewrite] : kRewriters) {
    if (name == recording) return rewrite(output, replace);
  }
  return absl::UnimplementedError("there is no rule for the names in it");
}

}  // namespace slurmlens::slurm
