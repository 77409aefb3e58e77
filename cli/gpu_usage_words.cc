#include "gpu_usage_words.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "words.h"

namespace slurmlens::cli {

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
  const std::string& why = usage.unmeasured_explanation();
  return usage.unmeasured_gpus() == 0
             ? why
             : fmt::format("{}: {}", Plural(usage.unmeasured_gpus(), "GPU"), why);
}

}  // namespace slurmlens::cli
