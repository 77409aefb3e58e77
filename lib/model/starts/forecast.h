#pragma once

// What is said of a waiting job's start, and what became of it. Waits are in seconds.

#include <cstdint>
#include <optional>

#include "model/jobs/job.h"

namespace slurmlens {

// All that an estimate knows of a job.
struct PlannedWait {
  uint32_t seconds = 0;  // If every job runs to its time limit.
  uint32_t gpus = 0;
  uint32_t cpus = 0;
  uint32_t time_limit = 0;  // 0 if it has none.
};

// 0 for a time that has passed.
inline uint32_t SecondsUntil(int64_t time, int64_t now) {
  return std::clamp<int64_t>(time - now, 0, INT32_MAX);
}

inline PlannedWait PlannedWaitOf(const Job& job, uint32_t seconds) {
  return {seconds, job.gpus, job.resources->cpus.value_or(0), job.time_limit_seconds.value_or(0)};
}

struct WaitEstimate {
  uint32_t likely = 0;
  uint32_t latest = 0;           // Nine in ten such jobs wait no longer.
  uint32_t samples = 0;          // The earlier starts with a like plan.
  bool is_from_history = false;  // Otherwise both waits are the plan's.
};

// Made when a job is first seen waiting. Its waits count from then.
struct Forecast {
  UnixTime seen = 0;
  PlannedWait plan;
  WaitEstimate estimate;
  std::optional<uint32_t> slurm_wait;
  std::optional<uint32_t> uid;
  bool is_public = false;  // As in JobRun.
};

struct PastStart : Forecast {
  UnixTime started() const { return seen + waited; }

  uint32_t waited = 0;
};

}  // namespace slurmlens
