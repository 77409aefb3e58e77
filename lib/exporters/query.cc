#include "exporters/query.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slurmlens::exporters {
namespace {

// A GPU must have a value at each step. Prometheus ends a series at a failed scrape, so this needs
// no knowledge of the scrape interval.
constexpr int64_t kCoverageSteps = 30;
// An expression has no samples of its own, so it is evaluated this often in a window.
constexpr int64_t kOwnQuerySteps = 180;
constexpr std::string_view kMatch = "ignoring (peak, latest, memory)";

int64_t StepOf(Duration window, int64_t steps) {
  return (std::chrono::ceil<std::chrono::milliseconds>(window).count() + steps - 1) / steps;
}

// Without the labels that repeat a GPU's series, such as dcgm-exporter's `hpc_job`.
std::string ByGpu() {
  return fmt::format("by ({}, {}, {}, {})", Join(kHostLabels, ", "), Join(kIndexLabels, ", "),
                     kUuidLabel, kSliceLabel);
}

// Puts the values of `figure` into a label.
std::string AsLabel(std::string_view label, std::string_view figure) {
  return fmt::format("count_values {} (\"{}\", {})", ByGpu(), label, figure);
}

// Keeps only the first of the labels that name the host, and `instance`, as the others would
// lengthen the answer.
std::string WithOneHostLabel(std::string query) {
  for (auto label = kHostLabels.rbegin(); label != kHostLabels.rend(); ++label)
    query =
        fmt::format(R"x(label_replace({}, "{}", "$1", "{}", "(.+)"))x", query, kHostLabel, *label);
  return fmt::format("max without ({}) ({})",
                     Join(std::span(kHostLabels).first(kHostLabels.size() - 1), ", "), query);
}

std::string EachStep(Duration window, int64_t part = 1) {
  return fmt::format("[{}ms:{}ms]", StepOf(window, part), StepOf(window, kOwnQuerySteps));
}

// Of each GPU: its mean use, its peak and its latest, and what is there while it has samples.
struct Figures {
  std::string mean, peak, latest, present;
};

// `range` is what follows each of the exporter's `use` to give its samples.
Figures FiguresOfAll(const Exporter& exporter, std::string_view range) {
  const auto over_window = [&](std::string_view function) {
    std::vector<std::string> parts;
    for (const std::string_view use : exporter.use)
      parts.push_back(fmt::format("{}({}{})", function, use, range));
    return fmt::format("max {} ({}) / {}", ByGpu(), Join(parts, " or "), exporter.full_use);
  };
  const std::string use = fmt::format("({}) >= 0", Join(exporter.use, " or "));
  return {over_window("avg_over_time"), over_window("max_over_time"),
          fmt::format("max {} ({}) / {}", ByGpu(), use, exporter.full_use),
          fmt::format("group {} ({})", ByGpu(), use)};
}

// For the GPUs whose samples are impossible for at most a fifth of the window.
Figures FiguresOfPossible(const Exporter& exporter, Duration window) {
  const std::string use = Join(exporter.use, " or ");
  const auto over = [&](std::string_view function, int64_t part) {
    return fmt::format("max {} ({}((({}) / {} >= 0 <= {}){}))", ByGpu(), function, use,
                       exporter.full_use, kMaxRatio, EachStep(window, part));
  };
  return {fmt::format("({} and {} >= {})", over("avg_over_time", 1), over("count_over_time", 1),
                      kOwnQuerySteps * 4 / 5),
          over("max_over_time", 1), over("last_over_time", 5),
          fmt::format("group {} ({})", ByGpu(), use)};
}

std::string Query(const Exporter& exporter, Duration window, std::string_view range,
                  Samples samples) {
  const Figures all = FiguresOfAll(exporter, range);
  const auto& [mean, peak, latest, present] =
      samples == Samples::kAll ? all : FiguresOfPossible(exporter, window);
  const int64_t step = StepOf(window, kCoverageSteps);

  // One step more reaches back to the window's start, wherever the steps fall.
  std::string query = fmt::format("(round({}, 0.0001) and count_over_time({}[{}ms:{}ms]) > {})",
                                  mean, present, step * (kCoverageSteps + 1), step, kCoverageSteps);
  query += fmt::format("\n* {} group_left (peak) {}", kMatch, AsLabel("peak", peak));
  query += fmt::format("\n* {} group_left (latest) {}", kMatch, AsLabel("latest", latest));
  if (!exporter.memory.empty()) {
    const std::string memory =
        fmt::format("round(max {} ({}) * {})", ByGpu(), Join(exporter.memory, " or "),
                    static_cast<double>(exporter.memory_unit) / kMiB);
    query += fmt::format("\n* {0} group_left (memory) ({1} or {0} {2})", kMatch,
                         AsLabel("memory", memory), present);
  }
  query += fmt::format("\nor {} {}", kMatch, all.peak);
  if (!exporter.slices.empty())
    query += fmt::format("\nor group {} ({})", ByGpu(), exporter.slices);
  if (exporter.indices.empty()) return WithOneHostLabel(query);
  return WithOneHostLabel(fmt::format(
      "({0})\n* on (instance, uuid) group_left (index) topk by (instance, uuid) (1, {1} "
      "or on (instance, uuid) group by (instance, uuid, index) ({2}))",
      query, exporter.indices, Join(exporter.use, " or ")));
}

}  // namespace

std::span<const Exporter> Exporters() {
  static const Exporter kExporters[] = {
      {.name = "dcgm",
       .use = {"DCGM_FI_DEV_GPU_UTIL"},
       .full_use = 100,
       .memory = {"DCGM_FI_DEV_FB_USED"},
       .memory_unit = kMiB,
       .slices = R"(DCGM_FI_DEV_FB_USED{GPU_I_ID!=""})"},
      // A GPU that is divided into partitions reports the use of its first alone.
      {.name = "amd",
       .use = {R"(gpu_gfx_activity{gpu_compute_partition_type!~"(?i)[dtqc]px"})",
               R"(amd_gpu_gfx_activity{gpu_compute_partition_type!~"(?i)[dtqc]px"})"},
       .full_use = 100,
       .memory = {"gpu_used_vram", "amd_gpu_used_vram"},
       .memory_unit = kMiB},
      {.name = "nvidia-smi",
       .use = {"nvidia_smi_utilization_gpu_ratio"},
       .memory = {"nvidia_smi_memory_used_bytes"},
       .indices =
           R"(group by (instance, uuid, index) (nvidia_smi_gpu_info{index!=""}) or on (instance, uuid) )"
           R"(count_values by (instance, uuid) ("index", max by (instance, uuid) (nvidia_smi_index)))"}};
  return kExporters;
}

std::string QueryFor(const Exporter& exporter, Duration window, Samples samples) {
  return Query(exporter, window, fmt::format("[{}ms]", StepOf(window, 1)), samples);
}

std::string QueryFor(std::string_view use, Duration window, Samples samples) {
  const std::string enclosed = fmt::format("({}\n)", use);  // It may end with a comment.
  return Query({.use = {enclosed}}, window, EachStep(window), samples);
}

}  // namespace slurmlens::exporters
