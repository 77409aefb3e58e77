#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/units.h"
#include "model/skipped.h"

namespace slurmlens {

// What an exporter saw of one GPU in the window. Use is a ratio from 0 to 1.
struct GpuSample {
  // A GPU can have several series. The busiest counts, so that none of them hides its use.
  void Add(const GpuSample& other);
  bool is_known() const { return covers_window && !is_unreadable; }

  float mean = 0;
  float peak = 0;
  float latest = 0;
  bool covers_window = false;
  bool is_unreadable = false;
  std::optional<uint64_t> memory_bytes;  // At the window's end.
};

struct HostGpus {
  void Add(uint32_t index, const GpuSample& sample);
  void Add(const HostGpus& other);

  std::vector<GpuSample> by_index;
  std::vector<GpuSample> without_index;
  bool has_slices = false;  // MIG is on, so Slurm's indices are not the exporter's.
};

// Both are in lower case, and without a port.
struct GpuHost {
  bool operator==(const GpuHost&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const GpuHost& host) {
    return Hash::combine(std::move(hash), host.name, host.instance);
  }

  std::string name;
  std::string instance;  // What Prometheus scraped. It may be empty.
};

// One answer of the site's Prometheus.
struct GpuMeasurements {
  uint32_t window_seconds() const {
    return std::chrono::ceil<std::chrono::seconds>(window).count();
  }

  WallTime time;  // The window's end.
  Duration window{};
  absl::flat_hash_map<GpuHost, HostGpus> hosts;
  bool has_impossible_use = false;
  std::vector<std::string> warnings;  // Prometheus's own.
  Skipped skipped;
};

}  // namespace slurmlens
