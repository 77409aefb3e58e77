#include "gpu_usage_words.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> kUnmeasuredReasons[] = {
    {"young", "the job has not yet run for a whole window"},
    {"suspended", "the job was suspended within the window"},
    {"shared", "a shared GPU's use cannot be told apart by job"},
    {"mig", "the node has MIG slices"},
    {"no_indices", "it is not known which of the node's GPUs the job holds"},
    {"no_samples", "Prometheus lacks samples for the whole window"},
    {"mismatch", "Slurm and the exporter may number the node's GPUs differently"},
    {"old_queue", "the queue has not been read lately"}};

}  // namespace

std::string Percent(double ratio) {
  return ratio > 0 && ratio < 0.01 ? "<1%" : fmt::format("{:.0f}%", 100 * ratio);
}

std::string UnusedIndices(const v1::GpuUsage& usage) {
  std::vector<std::string> nodes;
  for (const v1::NodeGpuIndices& node : usage.unused_by_node()) {
    std::vector<TaskRange> indices;
    for (const uint32_t index : node.gpu_indices()) indices.push_back({index, index});
    nodes.push_back(node.node() + ":" + FormatTasks(indices));
  }
  return nodes.empty() ? "-" : Join(nodes, " ");
}

std::string DescribeUse(const v1::GpuUsage& usage) {
  if (!usage.has_busy_ratio()) return "";
  return fmt::format(
      "{} busy over {}{}{}", Percent(usage.busy_ratio()), FormatSeconds(usage.window_seconds()),
      usage.has_memory_bytes() ? ", " + FormatBytes(usage.memory_bytes()) + " of GPU memory" : "",
      usage.stale() ? " (stale: measured " + Ago(usage.measured_at()) + ")" : "");
}

std::string DescribeUnused(const v1::GpuUsage& usage) {
  if (usage.unused_gpus() == 0) return "";
  return fmt::format("{} of {}{}", usage.unused_gpus(),
                     usage.measured_gpus() + usage.unmeasured_gpus(),
                     usage.unused_by_node().empty() ? "" : ": " + UnusedIndices(usage));
}

std::string DescribeUnmeasured(const v1::GpuUsage& usage) {
  if (!usage.has_unmeasured_reason()) return "";
  std::string_view why = usage.unmeasured_reason();
  for (const auto& [reason, words] : kUnmeasuredReasons) {
    if (reason == usage.unmeasured_reason()) why = words;
  }
  return usage.unmeasured_gpus() == 0
             ? std::string(why)
             : fmt::format("{}: {}", Plural(usage.unmeasured_gpus(), "GPU"), why);
}

}  // namespace slurmlens::cli
