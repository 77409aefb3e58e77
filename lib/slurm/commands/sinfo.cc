#include "slurm/commands/sinfo.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Append only: recorded outputs are read by position.
constexpr std::string_view kSinfoFields[] = {
    "NodeList",     "PartitionName", "Available", "StateComplete", "CPUsState", "CPUsLoad",
    "Memory",       "AllocMem",      "FreeMem",   "Gres",          "GresUsed",  "Features",
    "features_act", "Reason",        "TimeStamp", "User"};
struct SinfoColumn {
  enum {
    kName,
    kPartition,
    kPartitionState,
    kState,
    kCpus,
    kLoad,
    kMemory,
    kAllocatedMemory,
    kFreeMemory,
    kGres,
    kGresUsed,
    kFeatures,
    kActiveFeatures,
    kReason,
    kReasonTime,
    kReasonUser
  };
};

absl::Status ReadResources(Fields row, NodeTableBuilder& builder, Node& node) {
  const std::vector<std::string_view> cpus = Split(row[SinfoColumn::kCpus], "/");  // A/I/O/T
  const auto allocated = cpus.size() == 4 ? ParseNumber<uint32_t>(cpus[0]) : std::nullopt;
  const auto total = cpus.size() == 4 ? ParseNumber<uint32_t>(cpus[3]) : std::nullopt;
  if (!allocated || !total) return Invalid("bad CPU counts {}", Quoted(row[SinfoColumn::kCpus]));
  node.cpus = *total;
  node.allocated_cpus = *allocated;
  const auto memory = ParseScaled(row[SinfoColumn::kMemory], kMiB);
  const auto allocated_memory = ParseScaled(row[SinfoColumn::kAllocatedMemory], kMiB);
  if (!memory || !allocated_memory) {
    return Invalid("bad memory {} or {}", Quoted(row[SinfoColumn::kMemory]),
                   Quoted(row[SinfoColumn::kAllocatedMemory]));
  }
  node.memory_bytes = *memory;
  node.allocated_memory_bytes = *allocated_memory;
  return builder.ReadGpus(row[SinfoColumn::kGres], row[SinfoColumn::kGresUsed], node);
}

}  // namespace

Fields SinfoFields() { return kSinfoFields; }

std::string SinfoFormat(std::string_view separator) { return TableFormat(kSinfoFields, separator); }

SinfoReader::SinfoReader(const GpuGres& gpu_gres)
    : builder_(gpu_gres),
      table_(std::size(kSinfoFields), [this](Fields row) { return ReadRow(row); }) {}

absl::Status SinfoReader::ReadRow(Fields row) {
  Partition partition{.name = std::string(row[SinfoColumn::kPartition]),
                      .state = ToUpper(ValueOrEmpty(row[SinfoColumn::kPartitionState]))};
  if (partition.name.ends_with('*')) {
    partition.name.pop_back();
    partition.is_default = true;
  }
  if (partition.state == "INACT") partition.state = "INACTIVE";
  // A partition without nodes has a row of its own, with no name or state.
  if (!row[SinfoColumn::kName].empty()) {
    Node node{.name = std::string(row[SinfoColumn::kName]),
              .reason = std::string(ValueOrEmpty(row[SinfoColumn::kReason])),
              .reason_time = ParseTime(row[SinfoColumn::kReasonTime]),
              .features = SplitCopy(ValueOrEmpty(row[SinfoColumn::kFeatures]), ",")};
    // A node without a reason has "Unknown", or the user of an earlier one.
    if (!node.reason.empty() && row[SinfoColumn::kReasonUser] != "Unknown")
      node.reason_user = row[SinfoColumn::kReasonUser];
    if (!partition.name.empty()) node.partitions = {partition.name};
    if (const absl::Status status = ReadResources(row, builder_, node); !status.ok())
      return Annotate("node " + Quoted(node.name), status);
    RETURN_IF_ERROR(SetNodeState(Split(row[SinfoColumn::kState], "+"), node));
    builder_.AddNode(std::move(node));
  } else if (partition.name.empty()) {
    return Invalid("a row names no node and no partition");
  }
  if (!partition.name.empty()) builder_.AddPartition(std::move(partition));
  return absl::OkStatus();
}

absl::StatusOr<NodeTable> SinfoReader::Finish() && {
  ASSIGN_OR_RETURN(Skipped skipped, table_.Finish());
  return std::move(builder_).Build(std::move(skipped));
}

}  // namespace slurmlens::slurm
