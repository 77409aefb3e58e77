#include "model/jobs/run_use.h"

#include "base/text.h"
#include "model/jobs/job_detail.h"

namespace slurmlens {
namespace {

// Slurm's times are whole seconds, and `srun` takes a moment to start a step.
constexpr uint32_t kStepSlackSeconds = 2;

bool RunsTasks(const Step& step) { return IsDigit(step.number[0]); }
uint32_t SecondsOf(const Step& step) {
  return *step.end_time - std::min(*step.end_time, step.start_time.value_or(0));
}

struct Overlap {
  uint64_t peak = 0;
  uint64_t seconds = 0;  // In which any step ran.
};

// The highest sum of `size` over steps that ran at once. One that ends in the second in which
// another starts went before it.
Overlap PeakOf(std::span<const Step* const> steps, uint64_t GatheredUse::*size) {
  enum Edge : uint8_t { kEnd, kBrief, kStart };
  std::vector<std::tuple<UnixTime, Edge, uint64_t>> edges;
  for (const Step* step : steps) {
    const uint32_t seconds = SecondsOf(*step);
    edges.emplace_back(*step->end_time, seconds > 0 ? kEnd : kBrief, *step->use.*size);
    if (seconds > 0) edges.emplace_back(*step->end_time - seconds, kStart, *step->use.*size);
  }
  std::ranges::sort(edges);
  Overlap overlap;
  uint64_t sum = 0;
  int running = 0;
  UnixTime last = 0;
  for (const auto& [time, edge, bytes] : edges) {
    overlap.seconds += running > 0 ? time - last : 0;
    last = time;
    if (edge != kEnd) overlap.peak = std::max(overlap.peak, sum + bytes);
    if (edge == kBrief) continue;
    sum = edge == kStart ? sum + bytes : sum - bytes;
    running += edge == kStart ? 1 : -1;
  }
  return overlap;
}

// Accounting has a step's peak, and not its time. A script that ran for a while with no step beside
// it is taken to have had its peak then.
uint64_t PeakOfRun(std::span<const Step* const> with_tasks, std::span<const Step* const> others,
                   uint64_t GatheredUse::*size) {
  const Overlap tasks = PeakOf(with_tasks, size);
  uint64_t beside = 0;
  uint64_t alone = 0;
  for (const Step* step : others) {
    const bool ran_alone =
        step->number != "extern" && SecondsOf(*step) > tasks.seconds + kStepSlackSeconds;
    (ran_alone ? alone : beside) += *step->use.*size;
  }
  return beside + std::max(alone, tasks.peak);
}

}  // namespace

std::optional<GatheredUse> SumSteps(std::span<const Step* const> steps) {
  GatheredUse sum;
  std::vector<const Step*> with_tasks, others;
  for (const Step* step : steps) {
    if (!step->end_time) return std::nullopt;
    if (!step->use) {
      if (step->number == "extern" || SecondsOf(*step) <= kStepSlackSeconds) continue;
      return std::nullopt;
    }
    (RunsTasks(*step) ? with_tasks : others).push_back(step);
    sum.cpu_milliseconds += step->use->cpu_milliseconds;
    sum.gpu_memory_bytes = std::max(sum.gpu_memory_bytes, step->use->gpu_memory_bytes);
  }
  if (with_tasks.empty() &&
      std::ranges::count(others, "extern", &Step::number) == std::ssize(others))
    return std::nullopt;
  sum.tasks = std::max<uint64_t>(PeakOf(with_tasks, &GatheredUse::tasks).peak, 1);
  sum.memory_bytes = PeakOfRun(with_tasks, others, &GatheredUse::memory_bytes);
  sum.node_memory_bytes = PeakOfRun(with_tasks, others, &GatheredUse::node_memory_bytes);
  return sum;
}

double SampledUse::Mean() const {
  double sum = 0;
  for (const Gpu& gpu : gpus) sum += gpu.mean;
  return sum / static_cast<double>(gpus.size());
}

std::array<uint32_t, kUseClassNames.size()> SampledUse::ByClass(uint32_t held,
                                                                uint32_t run_seconds) const {
  std::array<uint32_t, kUseClassNames.size()> counts{};
  const size_t measured = Covers(run_seconds) ? std::min<size_t>(gpus.size(), held) : 0;
  for (const Gpu& gpu : std::span(gpus).first(measured)) {
    ++counts[static_cast<size_t>(!gpu.was_used           ? UseClass::kUnused
                                 : gpu.mean < kLowGpuUse ? UseClass::kLow
                                                         : UseClass::kBusy)];
  }
  counts.back() = held - measured;
  return counts;
}

}  // namespace slurmlens
