#pragma once

// How many GPUs were in each state over time. Each row has the GPU-seconds up to its time, so a
// period is the difference of two. Each function runs within Database::Read or Write.

#include <array>

#include "base/time_ranges.h"

namespace slurmlens::store {

class Connection;

// One for each of usage::State, and then the unobserved.
inline constexpr size_t kUnobserved = 7;
using GpusByState = std::array<int64_t, kUnobserved + 1>;
using GpuSecondsByState = std::array<double, kUnobserved + 1>;

// The same GPUs, with none of their states known.
GpusByState AsUnobserved(const GpusByState& gpus);

// Takes `gpus` for the time since the last reading, unless that was over `max_gap` seconds ago.
void AddCapacity(Connection& connection, UnixTime now, const GpusByState& gpus, uint32_t max_gap);
void DropCapacity(Connection& connection, UnixTime before);

// `latest` stands for the time since the last reading, as it would in AddCapacity.
GpuSecondsByState ReadCapacity(Connection& connection, TimeRange period, const GpusByState& latest,
                               uint32_t max_gap);

}  // namespace slurmlens::store
