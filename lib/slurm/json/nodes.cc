#include "slurm/json/nodes.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/scontrol.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

struct JsonNodeFields {
  std::vector<std::string_view> state;
  JsonValue cpus, allocated_cpus, memory, allocated_memory, gres, gres_used;
  JsonValue features, reason, reason_time, reason_user;
};

absl::Status FillNode(const JsonNodeFields& fields, NodeTableBuilder& builder, Node& node) {
  const auto cpus = fields.cpus.Number();
  const auto allocated_cpus = fields.allocated_cpus.Number();
  const auto memory = fields.memory.Mebibytes();
  const auto allocated_memory = fields.allocated_memory.Mebibytes();
  if (!cpus || !allocated_cpus) return Invalid("its CPUs are not given");
  if (!memory || !allocated_memory) return Invalid("its memory is not given");
  node.cpus = *cpus;
  node.allocated_cpus = std::min(*cpus, *allocated_cpus);
  node.memory_bytes = *memory;
  node.allocated_memory_bytes = *allocated_memory;
  RETURN_IF_ERROR(builder.ReadGpus(fields.gres.Text(), fields.gres_used.Text(), node));
  if (!node.gpus.empty() && !fields.gres_used) return Invalid("its used GPUs are not given");
  node.features = SplitCopy(ValueOrEmpty(Join(fields.features.Words(), ",")), ",");
  node.reason = ValueOrEmpty(fields.reason.Text());
  if (const auto time = fields.reason_time.Number(); time > 0U) node.reason_time = time;
  if (!node.reason.empty()) node.reason_user = fields.reason_user.Text();
  return SetNodeState(fields.state, node);
}

AccessList AccessListOf(JsonValue lists) {
  return {ParseAccessList(lists["allowed"].Text()), ParseAccessList(lists["deny"].Text())};
}

Partition PartitionOfRow(JsonValue record) {
  const JsonValue maximums = record["maximums"];
  const std::vector<std::string_view> flags = record["flags"].Words();
  Partition partition{
      .name = std::string(record["name"].Text()),
      .state = Join(record["partition"]["state"].Words(), "+"),  // From 23.11.
      .max_time_seconds = maximums["time"].Minutes(),
      .default_time_seconds = record["defaults"]["time"].Minutes(),
      .rules = PartitionRules{
          .accounts = AccessListOf(record["accounts"]),
          .qos = AccessListOf(record["qos"]),
          .groups = AccessListOf(record["groups"]),
          .root_only = Contains(flags, "ROOT_ONLY"),
          .requires_reservation = Contains(flags, "REQ_RESV"),
          .exclusive_user = Contains(record["partition"]["exclusive"].Words(), "USER"),
          .whole_nodes = Contains(record["partition"]["exclusive"].Words(), "NODE"),
          .min_nodes = record["minimums"]["nodes"].Number().value_or(0),
          .max_nodes = maximums["nodes"].Number(),
          .max_cpus_per_node = maximums["cpus_per_node"].Number()}};
  if (const auto memory = maximums["partition_memory_per_node"].Mebibytes(); memory > 0U)
    partition.rules->memory.max = MemoryAmount{*memory};
  if (record["flags"]) {
    partition.hidden = Contains(flags, "HIDDEN");
    partition.is_default = Contains(flags, "DEFAULT");
  }
  return partition;
}

}  // namespace

JsonNodesReader::JsonNodesReader(const GpuGres& gpu_gres)
    : builder_(gpu_gres), stream_({"sinfo", "nodes"}, [this](JsonValue record) {
        return record["node"] ? ReadRow(record) : ReadNode(record);
      }) {}

absl::Status JsonNodesReader::ReadNode(JsonValue record) {
  Node node{
      .name = std::string(record["name"].Text()),
      .details = {.address = std::string(record["address"].Text()),
                  .owner = std::string(ValueOrEmpty(record["owner"].Text())),
                  .effective_cpus = record["effective_cpus"].Number(),
                  .system_memory_bytes = record["specialized_memory"].Mebibytes().value_or(0),
                  .cpus_per_core = CpusPerCore(record["cpus"].Number(),
                                               uint64_t{record["sockets"].Number().value_or(0)} *
                                                   record["cores"].Number().value_or(0))}};
  if (node.name.empty()) return Invalid("a record names no node");
  JsonNodeFields fields{.state = record["state"].Words(),
                        .cpus = record["cpus"],
                        .allocated_cpus = record["alloc_cpus"],
                        .memory = record["real_memory"],
                        .allocated_memory = record["alloc_memory"],
                        .gres = record["gres"],
                        .gres_used = record["gres_used"],
                        .features = record["features"],
                        .reason = record["reason"],
                        .reason_time = record["reason_changed_at"],
                        .reason_user = record["reason_set_by_user"]};
  if (!fields.state.empty()) {
    for (const std::string_view flag : record["state_flags"].Words()) fields.state.push_back(flag);
  }
  RETURN_IF_ERROR(Annotate("node " + Quoted(node.name), FillNode(fields, builder_, node)));
  for (const std::string_view name : record["partitions"].Words()) {
    node.partitions.emplace_back(name);
    builder_.AddPartition({.name = std::string(name)});
  }
  node.in_no_partition = record["partitions"] && node.partitions.empty();
  builder_.AddNode(std::move(node));
  return absl::OkStatus();
}

absl::Status JsonNodesReader::ReadRow(JsonValue row) {
  const std::vector<std::string_view> names = row["nodes"]["nodes"].Words();
  Partition partition = PartitionOfRow(row["partition"]);
  Node node{
      .details = {.system_memory_bytes = row["resource_spec"]["memory"].Mebibytes().value_or(0)}};
  if (!partition.name.empty()) {
    node.partitions = {partition.name};
    builder_.AddPartition(std::move(partition));
  }
  if (names.empty()) {
    const bool is_empty_partition =
        !node.partitions.empty() && !(row["nodes"]["total"].Number() > 0U);
    return is_empty_partition ? absl::OkStatus() : Invalid("a row names no node");
  }
  // Without -N a row stands for many nodes. GRES is each node's, allocated CPUs are their sum, and
  // allocated memory is one node's. So each node is given a lower bound of what is free.
  const JsonValue cpus = row["cpus"];
  const JsonValue memory = row["memory"];
  RETURN_IF_ERROR(
      Annotate("node " + Quoted(names[0]), FillNode({.state = row["node"]["state"].Words(),
                                                     .cpus = cpus["minimum"],
                                                     .allocated_cpus = cpus["allocated"],
                                                     .memory = memory["minimum"],
                                                     .allocated_memory = memory["allocated"],
                                                     .gres = row["gres"]["total"],
                                                     .gres_used = row["gres"]["used"],
                                                     .features = row["features"]["total"],
                                                     .reason = row["reason"]["description"],
                                                     .reason_time = row["reason"]["time"],
                                                     .reason_user = row["reason"]["user"]},
                                                    builder_, node)));
  const bool shared_use =
      names.size() > 1 && (node.allocated_cpus > 0 || node.allocated_memory_bytes > 0);
  if (shared_use) node.allocated_memory_bytes = node.memory_bytes;
  const bool exact = !shared_use && cpus["minimum"].Number() == cpus["maximum"].Number() &&
                     memory["minimum"].Number() == memory["maximum"].Number();
  for (const std::string_view name : names) {
    node.name = name;
    if (exact) {
      exact_.insert(node.name);
      builder_.AddNode(node);
    } else {
      bounded_.push_back(node);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<NodeTable> JsonNodesReader::Finish() && {
  ASSIGN_OR_RETURN(JsonStream::Summary summary, stream_.Finish());
  absl::flat_hash_set<std::string> inexact;
  for (Node& node : bounded_) {
    if (!exact_.contains(node.name)) inexact.insert(node.name);
    builder_.AddNode(std::move(node));
  }
  ASSIGN_OR_RETURN(NodeTable table, std::move(builder_).Build(std::move(summary.skipped)));
  table.slurm_version = std::move(summary.slurm_version);
  if (!inexact.empty()) {
    table.warnings.push_back(
        {"merged_nodes",
         fmt::format(
             "sinfo.json merges the CPUs and memory of {}, so idle figures are lower bounds "
             "and allocated CPUs and memory upper bounds; write sinfo-N.json too",
             Plural(inexact.size(), "node"))});
  }
  return table;
}

}  // namespace slurmlens::slurm
