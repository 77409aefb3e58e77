#include "slurm/sinfo.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/gres.h"
#include "slurm/values.h"

namespace slurmlens::slurm {
namespace {

// Append only: recorded outputs are read by position.
constexpr std::string_view kFields[] = {
    "NodeList",     "PartitionName", "Available", "StateComplete", "CPUsState", "CPUsLoad",
    "Memory",       "AllocMem",      "FreeMem",   "Gres",          "GresUsed",  "Features",
    "features_act", "Reason",        "TimeStamp", "User"};
enum Column {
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

absl::Status ReadResources(Fields row, Node& node) {
  const std::vector<std::string_view> cpus = Split(row[kCpus], "/");  // A/I/O/T
  const auto allocated = cpus.size() == 4 ? ParseNumber<uint32_t>(cpus[0]) : std::nullopt;
  const auto total = cpus.size() == 4 ? ParseNumber<uint32_t>(cpus[3]) : std::nullopt;
  if (!allocated || !total) return Invalid("bad CPU counts {}", Quoted(row[kCpus]));
  node.cpus = *total;
  node.allocated_cpus = *allocated;
  const auto memory = ParseScaled(row[kMemory], kMiB);
  const auto allocated_memory = ParseScaled(row[kAllocatedMemory], kMiB);
  if (!memory || !allocated_memory) {
    return Invalid("bad memory {} or {}", Quoted(row[kMemory]), Quoted(row[kAllocatedMemory]));
  }
  node.memory_bytes = *memory;
  node.allocated_memory_bytes = *allocated_memory;
  ASSIGN_OR_RETURN(node.gpus, ParseNodeGpus(row[kGres], row[kGresUsed]));
  return absl::OkStatus();
}

}  // namespace

std::string SinfoFormat(std::string_view separator) { return TableFormat(kFields, separator); }

SinfoReader::SinfoReader()
    : table_(std::size(kFields), [this](Fields row) { return ReadRow(row); }) {}

absl::Status SinfoReader::ReadRow(Fields row) {
  Partition partition{.name = RepairUtf8(row[kPartition]),
                      .state = ToUpper(RepairUtf8(Present(row[kPartitionState])))};
  if (partition.name.ends_with('*')) {
    partition.name.pop_back();
    partition.is_default = true;
  }
  if (partition.state == "INACT") partition.state = "INACTIVE";
  // A partition without nodes has a row of its own, with no name or state.
  if (!row[kName].empty()) {
    Node node{.name = RepairUtf8(row[kName]),
              .reason = RepairUtf8(Present(row[kReason])),
              .reason_time = ParseTime(row[kReasonTime]),
              .features = SplitCopy(RepairUtf8(Present(row[kFeatures])), ",")};
    if (!partition.name.empty()) node.partitions = {partition.name};
    if (const absl::Status status = ReadResources(row, node); !status.ok()) {
      return Within("node " + Quoted(node.name), status);
    }
    RETURN_IF_ERROR(SetNodeState(Split(row[kState], "+"), node));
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
