#include "slurm/commands/limit_columns.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "slurm/commands/scheduling.h"
#include "slurm/text/bar_table.h"
#include "slurm/text/key_values.h"
#include "slurm/text/wrappers.h"

namespace slurmlens::slurm {
namespace {

// By the title of its column.
constexpr std::pair<std::string_view, const LimitRule*> kLimitColumns[] = {
    {"GrpSubmit", RuleNamed("GrpSubmitJobs")},
    {"MaxSubmitPA", RuleNamed("MaxSubmitJobsPerAccount")},
    {"MaxSubmitPU", RuleNamed("MaxSubmitJobsPerUser")},
    {"MaxSubmit", RuleNamed("MaxSubmitJobs")},
    {"GrpJobs", RuleNamed("GrpJobs")},
    {"GrpWall", RuleNamed("GrpWall")},
    {"MaxJobsPA", RuleNamed("MaxJobsPerAccount")},
    {"MaxJobsPU", RuleNamed("MaxJobsPerUser")},
    {"MaxJobs", RuleNamed("MaxJobs")},
    {"MaxWall", RuleNamed("MaxWall")},
    {"GrpTRESMins", RuleNamed("GrpTRESMins")},
    {"GrpTRES", RuleNamed("GrpTRES")},
    {"GrpTRESRunMins", RuleNamed("GrpTRESRunMins")},
    {"MaxTRESRunMinsPA", RuleNamed("MaxTRESRunMinsPerAccount")},
    {"MaxTRESRunMinsPU", RuleNamed("MaxTRESRunMinsPerUser")},
    {"MaxTRESMins", RuleNamed("MaxTRESMinsPerJob")},
    {"MaxTRES", RuleNamed("MaxTRESPerJob")},
    {"MaxTRESPerNode", RuleNamed("MaxTRESPerNode")},
    {"MinTRES", RuleNamed("MinTRESPerJob")},
    {"MaxTRESPA", RuleNamed("MaxTRESPerAccount")},
    {"MaxTRESPU", RuleNamed("MaxTRESPerUser")}};

constexpr std::pair<std::string_view, bool Qos::*> kQosFlags[] = {
    {"DenyOnLimit", &Qos::denies_on_limit},
    {"OverPartQOS", &Qos::overrides_partition_qos},
    {"PartitionTimeLimit", &Qos::ignores_max_time},
    {"PartitionMaxNodes", &Qos::ignores_max_nodes},
    {"PartitionMinNodes", &Qos::ignores_min_nodes},
    {"RequiresReservation", &Qos::requires_reservation},
    {"Relative", &Qos::is_relative},
    {"UsageFactorSafe", &Qos::scales_time_limit}};

std::string_view Column(Fields titles, Fields row, std::string_view title) {
  const size_t at = std::ranges::find(titles, title) - titles.begin();
  return at < row.size() ? row[at] : std::string_view();
}

absl::Status AddLimits(const LimitRule* rule, std::string_view text, Limits& limits) {
  const auto add = [&](Resource resource, std::optional<uint64_t> value) {
    if (!value) return Invalid("{} has the bad value {}", rule->name, Quoted(text));
    limits.push_back({rule, std::move(resource), *value});
    return absl::OkStatus();
  };
  if (rule->measure == Measure::kTimeLimit || rule->measure == Measure::kSpentTime)
    return add({Resource::Kind::kTime, "time"}, ParseTimeLimit(text));
  if (rule->measure == Measure::kRunningJobs || rule->measure == Measure::kSubmittedJobs)
    return add({Resource::Kind::kJobs, "jobs"}, ParseNumber<uint32_t>(text));
  for (const std::string_view item : Split(text, ",")) {
    const auto [name, amount] = Cut(item, '=');
    std::optional<uint64_t> value = ParseScaled(amount, name == "mem" ? kMiB : 1);
    if (value && name == "mem") *value /= kMiB;
    RETURN_IF_ERROR(add(ResourceNamed(name), value));
  }
  return absl::OkStatus();
}

absl::StatusOr<Qos> ReadQos(Fields titles, Fields row) {
  const auto column = [&](std::string_view title) { return Column(titles, row, title); };
  const std::vector<std::string_view> flags = Split(column("Flags"), ",");
  Qos qos{.name = ToLower(row[0]),
          .preempts = SplitCopy(ToLower(column("Preempt")), ","),
          .preempt_mode = ParsePreemptMode(column("PreemptMode")),
          .preempts_within = Contains(Split(column("PreemptMode"), ","), "within"),
          .preempts_by_priority = Contains(Split(column("PreemptMode"), ","), "priority"),
          .grace_seconds = ParseTimeLimit(column("GraceTime")).value_or(0),
          .exempt_seconds = ParseTimeLimit(column("PreemptExemptTime")),
          .priority = ParseNumber<uint32_t>(column("Priority")).value_or(0),
          .reserves_nodes = !Contains(flags, "NoReserve")};
  const auto factor = [&](std::string_view title) {
    const auto number = ParseNumber<double>(column(title));
    return number >= 0.0 && number < 1e6 ? number : std::nullopt;
  };
  qos.usage_factor = factor("UsageFactor").value_or(1);
  if (factor("LimitFactor") > 0.0) qos.limit_factor = factor("LimitFactor");
  for (const auto& [word, member] : kQosFlags) qos.*member = Contains(flags, word);
  for (const std::string_view title : titles)
    AddUnjudged(terms::Place::kQos, title, column(title), "QOS " + qos.name, qos.unjudged);
  ASSIGN_OR_RETURN(qos.limits, ReadLimits(titles, row));
  return qos;
}

// "12.5" of "N(12.5)" or "100(12.5)".
std::string_view InBrackets(std::string_view text) { return Cut(Cut(text, '(').second, ')').first; }

absl::StatusOr<PastUse> ReadPastUse(const KeyValues& record) {
  const auto minutes = ParseNumber<double>(InBrackets(record["GrpWall"]));
  if (!(minutes >= 0.0 && minutes < 1e15)) return Invalid("a record has no GrpWall");
  PastUse use{.seconds = static_cast<uint64_t>(*minutes) * 60};
  for (const std::string_view item : Split(record["GrpTRESMins"], ",")) {
    const auto [name, text] = Cut(item, '=');
    const auto used = ParseNumber<uint64_t>(InBrackets(text));
    if (used && !text.starts_with('N')) use.minutes.emplace_back(ToLower(name), *used);
  }
  const std::string_view shares = record["SharesRaw/Norm/Level/Factor"];
  const auto factor = ParseNumber<double>(shares.substr(shares.rfind('/') + 1));
  if (factor >= 0.0 && factor <= 1.0) use.fair_share = *factor;
  return use;
}

}  // namespace

Resource ResourceNamed(std::string_view name) {
  using Kind = Resource::Kind;
  Resource resource{.name = ToLower(name)};
  for (const auto& [word, kind] :
       {std::pair("cpu", Kind::kCpus), std::pair("mem", Kind::kMemory),
        std::pair("node", Kind::kNodes), std::pair("billing", Kind::kBilling)}) {
    if (resource.name == word) resource.kind = kind;
  }
  if (std::string_view gres = resource.name; ConsumePrefix(gres, "gres/")) {
    resource.kind = Kind::kGres;
    resource.gres = Cut(gres, ':').first;
    resource.type = Cut(gres, ':').second;
  }
  return resource;
}

std::string QosFormat(int release) {
  return std::string(
             "format=Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,"
             "UsageFactor,LimitFactor,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,"
             "MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPU,MaxJobsPU,MaxSubmitJobsPU,"
             "MaxTRESPA,MaxJobsPA,MaxSubmitJobsPA,MinTRES,MinPrioThreshold") +
         (release >= 2405 ? ",MaxTRESRunMinsPA,MaxTRESRunMinsPU" : "");
}

absl::StatusOr<Limits> ReadLimits(Fields titles, Fields row) {
  Limits limits;
  for (const auto& [title, rule] : kLimitColumns) {
    const std::string_view text = Column(titles, row, title);
    if (!text.empty()) RETURN_IF_ERROR(AddLimits(rule, text, limits));
  }
  return limits;
}

absl::StatusOr<QosTable> ParseQos(std::string_view output) {
  QosTable table;
  const auto add = [&](Fields titles, Fields row) -> absl::Status {
    absl::StatusOr<Qos> qos = ReadQos(titles, row);
    if (!qos.ok()) return Annotate("QOS " + Quoted(row[0]), qos.status());
    table.by_name.insert_or_assign(ToLower(row[0]), *std::move(qos));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(table.skipped, ReadBarTable(output, "Name|Priority|", add));
  return table;
}

absl::StatusOr<PastUses> ParsePastUses(std::string_view output) {
  const size_t start = output.find("Current Association Manager state");
  if (start == output.npos) return absl::DataLossError("the output has no header");
  output.remove_prefix(start);
  if (output.find("QOS") == output.npos || (!output.ends_with('\n') && EndsInsideWord(output)))
    return CutOff(output);
  PastUses uses;
  RecordCount count;
  for (const std::string_view line : Split(output, "\n")) {
    const bool is_qos = line.starts_with("QOS=");
    if (!is_qos && !line.starts_with("ClusterName=")) continue;
    KeyValues record;
    // The rest of a QOS's line grows with its users, and is not needed.
    record.AddLine(line.substr(0, line.find(" GrpTRESRunMins=")));
    const auto name = [&](std::string_view key) { return ToLower(Cut(record[key], '(').first); };
    absl::StatusOr<PastUse> use = ReadPastUse(record);
    count.Add(use.status());
    if (!use.ok()) continue;
    (is_qos ? uses.of_qos[name("QOS")]
            : uses.of_associations[PastUses::KeyOf(name("Account"), name("UserName"),
                                                   name("Partition"))]) = *std::move(use);
  }
  ASSIGN_OR_RETURN(uses.skipped, count.Finish());
  return uses;
}

}  // namespace slurmlens::slurm
