#include "slurm/values/step_use.h"

#include "base/text.h"

namespace slurmlens::slurm {
namespace {

// "00:02.101", "01:00:02" or "3-01:00:02". A wide job's exceeds 32 bits of seconds.
std::optional<uint64_t> ParseCpuMilliseconds(std::string_view text) {
  const bool has_days = Contains(text, '-');
  const auto days = ParseNumber<uint32_t>(has_days ? Cut(text, '-').first : "0");
  const auto [clock, fraction] = Cut(has_days ? Cut(text, '-').second : text, '.');
  const auto seconds = ParseTimeLimit(clock);
  const auto milliseconds = ParseNumber<uint16_t>(fraction.empty() ? "000" : fraction);
  if (!days || !seconds || !milliseconds || !Contains(clock, ':')) return std::nullopt;
  return (uint64_t{*days} * 86400 + *seconds) * 1000 + *milliseconds;
}

// 0 if the list lacks it. A pebibyte is Slurm's way to print a number that it does not have.
uint64_t BytesOfTres(std::string_view list, std::string_view name) {
  for (const std::string_view item : Split(list, ",")) {
    if (Cut(item, '=').first != name) continue;
    const uint64_t bytes = ParseScaled(Cut(item, '=').second).value_or(0);
    return bytes < uint64_t{1} << 50 ? bytes : 0;
  }
  return 0;
}

}  // namespace

// MaxRSS, which other tools take, is one task's. TRESUsageInTot has the sum of the tasks' peaks.
std::optional<GatheredUse> ParseStepUse(std::span<const std::string_view> fields, size_t nodes) {
  const std::optional<uint64_t> cpu = ParseCpuMilliseconds(fields[0]);
  const std::string_view sums = fields[2], peaks = fields[3];
  if (!cpu || sums.empty()) return std::nullopt;
  GatheredUse use{.cpu_milliseconds = *cpu,
                  .memory_bytes = BytesOfTres(sums, "mem"),
                  .gpu_memory_bytes = BytesOfTres(peaks, "gres/gpumem"),
                  .tasks = std::max(ParseNumber<uint32_t>(fields[1]).value_or(1), 1U)};
  use.node_memory_bytes = use.memory_bytes;
  if (const uint64_t of_task = BytesOfTres(peaks, "mem"); nodes > 1 && of_task > 0) {
    const uint64_t tasks_on_node = (use.tasks + nodes - 1) / nodes;
    if (of_task < use.memory_bytes / tasks_on_node) use.node_memory_bytes = of_task * tasks_on_node;
  }
  return use;
}

}  // namespace slurmlens::slurm
