#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

namespace slurmlens {

// Some GPUs of one node. Bit i stands for the GPU with index i.
using GpuSet = uint64_t;
inline constexpr uint32_t kMaxGpusInSet = 64;

inline GpuSet GpuAt(uint32_t index) { return GpuSet{1} << index; }
inline uint32_t CountOf(GpuSet gpus) { return std::popcount(gpus); }
inline GpuSet FirstGpus(uint32_t count) {
  return count >= kMaxGpusInSet ? ~GpuSet{0} : GpuAt(count) - 1;
}

// Nothing if an index is too large, or is there twice.
inline std::optional<GpuSet> SetOf(std::span<const uint32_t> indices) {
  GpuSet gpus = 0;
  for (const uint32_t index : indices) gpus |= index < kMaxGpusInSet ? GpuAt(index) : 0;
  return CountOf(gpus) == indices.size() ? std::optional(gpus) : std::nullopt;
}

template <typename Visit>
void ForEachIndex(GpuSet gpus, Visit visit) {
  for (; gpus != 0; gpus &= gpus - 1) visit(static_cast<uint32_t>(std::countr_zero(gpus)));
}

}  // namespace slurmlens
