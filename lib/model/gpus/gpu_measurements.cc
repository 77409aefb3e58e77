#include "model/gpus/gpu_measurements.h"

namespace slurmlens {

void GpuSample::Add(const GpuSample& other) {
  mean = std::max(mean, other.mean);
  peak = std::max(peak, other.peak);
  latest = std::max(latest, other.latest);
  covers_window = covers_window || other.covers_window;
  is_unreadable = is_unreadable || other.is_unreadable;
  memory_bytes = std::max(memory_bytes, other.memory_bytes);
}

void HostGpus::Add(uint32_t index, const GpuSample& sample) {
  if (index >= by_index.size()) by_index.resize(index + 1);
  by_index[index].Add(sample);
}

void HostGpus::Add(const HostGpus& other) {
  for (uint32_t index = 0; index < other.by_index.size(); ++index)
    Add(index, other.by_index[index]);
  without_index.insert(without_index.end(), other.without_index.begin(), other.without_index.end());
  has_slices = has_slices || other.has_slices;
}

}  // namespace slurmlens
