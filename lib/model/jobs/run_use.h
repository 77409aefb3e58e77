#pragma once

// What a run used, as opposed to what it held. docs/job-usage.md has the rules.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace slurmlens {

struct Step;

// What Slurm gathered of one step, or of all the steps of a run. A size of 0 is not known.
struct GatheredUse {
  uint64_t cpu_milliseconds = 0;
  uint64_t memory_bytes = 0;       // The peak, over all nodes.
  uint64_t node_memory_bytes = 0;  // No node's peak was higher.
  uint64_t gpu_memory_bytes = 0;   // The peak of one task, over its GPUs.
  uint64_t tasks = 0;              // The most at once.
};

// Nothing unless there are steps, and each has ended and was measured.
std::optional<GatheredUse> SumSteps(std::span<const Step* const> steps);

// The classes of a GPU's use over a run. The ledger stores these numbers.
enum class UseClass : uint8_t { kBusy, kLow, kUnused, kUnmeasured };
inline constexpr std::array<std::string_view, 4> kUseClassNames = {"busy", "low", "unused",
                                                                   "unmeasured"};
inline constexpr float kLowGpuUse = 0.2F;

// What the exporter saw of a run's GPUs so far.
struct SampledUse {
  struct Gpu {
    float mean = 0;
    bool was_used = false;  // It has reached --gpu-unused-below.
  };

  // Whether the samples stand for a run of this length.
  bool Covers(uint32_t run_seconds) const {
    return !gpus.empty() && 4 * uint64_t{seconds} >= 3 * uint64_t{run_seconds};
  }
  double Mean() const;
  // How many of a run's `held` GPUs are in each class.
  std::array<uint32_t, kUseClassNames.size()> ByClass(uint32_t held, uint32_t run_seconds) const;

  std::vector<Gpu> gpus;
  uint32_t seconds = 0;            // For which the samples stand.
  uint64_t peak_memory_bytes = 0;  // On one GPU. 0 is not known.
  // These two are kept only while it runs.
  UnixTime until = 0;
  UnixTime unused_since = 0;  // 0 unless a GPU is unused now.
};

}  // namespace slurmlens
