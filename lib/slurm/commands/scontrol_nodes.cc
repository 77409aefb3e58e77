#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/scontrol.h"
#include "slurm/records/node_table.h"
#include "slurm/text/key_values.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

NodeDetails ReadDetails(const KeyValues& record) {
  const auto number = [&](std::string_view key) { return ParseNumber<uint32_t>(record[key]); };
  const auto [owner, uid] = Cut(ValueOrEmpty(record["Owner"]), '(');  // "ana(6001)"
  const std::string_view host_name = ValueOrEmpty(record["NodeHostName"]);
  return {.address = std::string(ValueOrEmpty(record["NodeAddr"])),
          .owner = NameOrUid(owner, ParseNumber<uint32_t>(Cut(uid, ')').first)),
          .effective_cpus = number("CPUEfctv"),
          .system_memory_bytes = ParseScaled(record["MemSpecLimit"], kMiB).value_or(0),
          .cpus_per_core = CpusPerCore(number("CPUTot"), uint64_t{number("Sockets").value_or(0)} *
                                                             number("CoresPerSocket").value_or(0)),
          .host_name = std::string(host_name == record["NodeName"] ? "" : host_name),
          .sockets = std::max<uint16_t>(ParseNumber<uint16_t>(record["Sockets"]).value_or(1), 1),
          .restricted_cores_per_gpu =
              ParseNumber<uint16_t>(Cut(record["RestrictedCoresPerGPU"], '(').first).value_or(0),
          .mcs_label = std::string(ValueOrEmpty(record["MCS_label"])),
          .tmp_bytes = ParseScaled(record["TmpDisk"], kMiB).value_or(0)};
}

// Reads "PSU failed [root@1798188000]".
void ReadReason(std::string_view text, Node& node) {
  const size_t bracket = text.ends_with(']') ? text.rfind(" [") : text.npos;
  node.reason = text.substr(0, bracket);
  if (bracket == text.npos) return;
  text.remove_suffix(1);
  node.reason_time = ParseTime(text.substr(text.rfind('@') + 1));
}

absl::Status AddNodeInNoPartition(const KeyValues& record, NodeTableBuilder& builder) {
  const auto cpus = ParseNumber<uint32_t>(record["CPUTot"]);
  const auto memory = ParseScaled(record["RealMemory"], kMiB);
  if (!cpus || !memory) return absl::OkStatus();
  Node node{.name = std::string(record["NodeName"]),
            .in_no_partition = true,
            .features = SplitCopy(ValueOrEmpty(record["AvailableFeatures"]), ","),
            .cpus = *cpus,
            .allocated_cpus = ParseNumber<uint32_t>(record["CPUAlloc"]).value_or(0),
            .memory_bytes = *memory,
            .allocated_memory_bytes = ParseScaled(record["AllocMem"], kMiB).value_or(0)};
  ReadReason(record["Reason"], node);
  RETURN_IF_ERROR(Annotate("node " + Quoted(node.name),
                           builder.ReadGpus(record["Gres"], record["GresUsed"], node)));
  RETURN_IF_ERROR(SetNodeState(Split(record["State"], "+"), node));
  builder.AddNode(std::move(node));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Parsed<NodeLayout>> ParseNodeLayout(std::string_view output,
                                                   const GpuGres& gpu_gres) {
  Parsed<NodeLayout> parsed;
  NodeTableBuilder builder(gpu_gres);
  const auto add = [&](const KeyValues& record) {
    if (record["NodeName"].empty()) return Invalid("a record names no node");
    if (record["State"].empty()) return Invalid("node {} has no state", Quoted(record["NodeName"]));
    const bool is_new =
        parsed.value.details.try_emplace(std::string(record["NodeName"]), ReadDetails(record))
            .second;
    return is_new && record["Partitions"].empty() ? AddNodeInNoPartition(record, builder)
                                                  : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(parsed.skipped, ReadRecords(output, "NodeName", " CfgTRES=", add));
  ASSIGN_OR_RETURN(parsed.value.in_no_partition, std::move(builder).Build({}));
  return parsed;
}

}  // namespace slurmlens::slurm
