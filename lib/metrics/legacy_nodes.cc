#include <map>

#include <fmt/core.h>

#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

// The first that applies is the mark after a state's word.
constexpr std::pair<std::string_view, char> kStateMarks[] = {
    {"MAINTENANCE", '$'}, {"REBOOT_ISSUED", '^'}, {"REBOOT_REQUESTED", '@'},
    {"POWERING_UP", '#'}, {"POWERING_DOWN", '%'}, {"POWERED_DOWN", '~'},
    {"POWER_DOWN", '!'},  {"NOT_RESPONDING", '*'}};

struct LongState {
  std::string word, mark;
};

// What `sinfo` prints as StateLong, in Slurm 26.05.
LongState LongStateOf(const Node& node) {
  const auto has = [&](std::string_view flag) { return Contains(node.flags, flag); };
  const bool busy = node.state == "ALLOCATED" || node.state == "MIXED";
  const bool down = node.state == "DOWN";
  const auto* marked =
      std::ranges::find_if(kStateMarks, [&](const auto& row) { return has(row.first); });
  const std::string mark = marked == std::end(kStateMarks) ? "" : std::string(1, marked->second);
  const std::string silent = has("NOT_RESPONDING") ? "*" : "";
  const bool plain_idle = node.state == "IDLE" && mark.empty();
  const std::pair<bool, LongState> states[] = {
      {has("INVALID_REG"), {"inval", ""}},
      {has("MAINTENANCE") && !has("DRAIN") && !busy && !down, {"maint", silent}},
      {has("REBOOT_ISSUED") && !busy, {"reboot", "^"}},
      {has("REBOOT_REQUESTED") && !busy, {"reboot", silent}},
      {has("DRAIN"), {busy || has("COMPLETING") ? "draining" : "drained", mark}},
      {has("FAIL"), {busy || has("COMPLETING") ? "failing" : "fail", silent}},
      {has("COMPLETING") && node.state == "ALLOCATED", {"allocated", mark.empty() ? "+" : mark}},
      {has("COMPLETING") && !down, {"completing", mark}},
      {has("RESERVED") && plain_idle, {"reserved", ""}},
      {has("BLOCKED") && plain_idle, {"blocked", ""}},
      {has("PLANNED") && plain_idle, {"planned", ""}},
      {has("PLANNED") && node.state == "MIXED" && mark.empty(), {"mixed", "-"}}};
  for (const auto& [applies, state] : states) {
    if (applies) return state;
  }
  return {ToLower(node.state), mark};
}

// Dashboards sum these for the number of nodes, so the states that the exporter drops have one too.
constexpr std::pair<std::string_view, std::string_view> kNodeBuckets[] = {
    {"allocated", "alloc"}, {"completing", "comp"}, {"down", "down"},    {"drained", "drain"},
    {"draining", "drain"},  {"inval", "drain"},     {"error", "err"},    {"fail", "fail"},
    {"failing", "fail"},    {"idle", "idle"},       {"planned", "idle"}, {"blocked", "idle"},
    {"maint", "maint"},     {"reboot", "maint"},    {"mixed", "mix"},    {"reserved", "resv"}};

// Allocated, idle, other and total, as `sinfo` has them: only a drained or down node's are "other".
using LegacyCpus = std::array<uint64_t, 4>;

void AddCpus(const Node& node, LegacyCpus& cpus) {
  const uint32_t allocated = std::min(node.allocated_cpus, node.cpus);
  cpus[0] += allocated;
  cpus[node.state == "DOWN" || Contains(node.flags, "DRAIN") ? 2 : 1] += node.cpus - allocated;
  cpus[3] += node.cpus;
}

constexpr std::array<std::string_view, 4> kCpuKinds = {"alloc", "idle", "other", "total"};

void AddLegacyTotals(const usage::Cluster& cluster, Exposition& out) {
  LegacyCpus cpus{};
  std::map<std::string_view, uint64_t> nodes;
  for (const auto& [word, bucket] : kNodeBuckets) nodes[bucket] = 0;
  for (const usage::NodeUsage& usage : cluster.nodes()) {
    AddCpus(*usage.node, cpus);
    const auto* row = std::ranges::find(kNodeBuckets, LongStateOf(*usage.node).word,
                                        [](const auto& entry) { return entry.first; });
    ++nodes[row == std::end(kNodeBuckets) ? "down" : row->second];
  }
  const auto gauge = [&](const std::string& name, std::string_view help, auto value) {
    out.StartLegacy(name, help);
    out.Add({}, value);
  };
  for (size_t i = 0; i < cpus.size(); ++i)
    gauge(fmt::format("slurm_cpus_{}", kCpuKinds[i]), "CPUs, as sinfo counts them.", cpus[i]);
  for (const auto& [bucket, count] : nodes)
    gauge(fmt::format("slurm_nodes_{}", bucket), "Nodes in this state.", count);
  const usage::Counts& gpus = cluster.total().gpus;
  const uint64_t allocated = gpus[usage::State::kAllocated];
  gauge("slurm_gpus_alloc", "Allocated GPUs.", allocated);
  gauge("slurm_gpus_idle", "GPUs that a job could have now.", gpus[usage::State::kIdle]);
  gauge("slurm_gpus_total", "All GPUs.", gpus.total());
  if (gpus.total() == 0) return;
  gauge("slurm_gpus_utilization", "Allocated GPUs over all GPUs.",
        static_cast<double>(allocated) / static_cast<double>(gpus.total()));
}

void AddLegacyPartitions(const usage::Cluster& cluster, Exposition& out) {
  for (size_t i = 0; i < kCpuKinds.size(); ++i) {
    out.StartLegacy(fmt::format("slurm_partition_cpus_{}", i == 0 ? "allocated" : kCpuKinds[i]),
                    "CPUs, as sinfo counts them.", "partition");
    for (const usage::PartitionUsage& partition : cluster.partitions()) {
      LegacyCpus cpus{};
      for (const usage::NodeUsage* usage : partition.nodes) AddCpus(*usage->node, cpus);
      out.Add({partition.partition.name}, cpus[i]);
    }
  }
}

void AddLegacySingleNodes(const usage::Cluster& cluster, Exposition& out) {
  std::vector<std::string> states;
  for (const usage::NodeUsage& usage : cluster.nodes()) {
    const LongState state = LongStateOf(*usage.node);
    states.push_back(state.word + state.mark);
  }
  const auto each = [&](const std::string& name, std::string_view help, auto value) {
    out.StartLegacy(name, help, "node status");
    for (size_t i = 0; i < states.size(); ++i) {
      const Node& node = *cluster.nodes()[i].node;
      out.Add({node.name, states[i]}, value(node));
    }
  };
  for (size_t i = 0; i < kCpuKinds.size(); ++i) {
    each(fmt::format("slurm_node_cpu_{}", kCpuKinds[i]), "CPUs, as sinfo counts them.",
         [i](const Node& node) {
           LegacyCpus cpus{};
           AddCpus(node, cpus);
           return cpus[i];
         });
  }
  each("slurm_node_mem_alloc", "Allocated memory in MiB.",
       [](const Node& node) { return node.allocated_memory_bytes / kMiB; });
  each("slurm_node_mem_total", "Memory in MiB.",
       [](const Node& node) { return node.memory_bytes / kMiB; });
}

}  // namespace

void AddLegacyNodes(const usage::Cluster& cluster, const View& view, Exposition& out) {
  AddLegacyTotals(cluster, out);
  if (IsOpen(view.visibility.partitions)) AddLegacyPartitions(cluster, out);
  if (view.node_series) AddLegacySingleNodes(cluster, out);
}

}  // namespace slurmlens::metrics
