#pragma once

#include <optional>

#include "model/jobs/job_run.h"

namespace slurmlens::findings {

// What one run used, or the most that any task of an array did.
struct Card {
  // A run that goes on is taken as of `now`. `job` must outlive the card.
  static Card Of(const Job& job, const std::optional<GatheredUse>& gathered,
                 const SampledUse* sampled, UnixTime now);

  // Makes this the card of both tasks. A figure that either lacks is not known of both.
  void AddTask(const Card& other);

  const Job* job = nullptr;
  bool is_of_tasks = false;
  uint32_t seconds = 0;
  // If not, it may have stopped before it needed the most.
  bool has_succeeded = false;
  bool ran_out_of_memory = false;
  bool ran_out_of_time = false;

  std::optional<double> busy_cpus;  // The mean.
  uint32_t tasks = 1;               // The most that its steps had at once.
  std::optional<uint64_t> memory_bytes;
  std::optional<uint64_t> node_memory_bytes;

  std::optional<double> gpu_busy_ratio;
  uint32_t used_gpus = 0;        // With that ratio.
  bool has_all_samples = false;  // As good as all.
  std::optional<uint64_t> gpu_memory_bytes;
};

}  // namespace slurmlens::findings
